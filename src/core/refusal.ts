export interface Refusal {
  rule: string;
  evidence: string;
  /** The command or action that gets past it. */
  next: string;
}

export function describeRefusal({ rule, evidence, next }: Refusal): string {
  return `[${rule}] ${evidence}. Next: ${next}`;
}
