import { type Hint, spell } from "./hint.ts";
export interface Refusal {
  rule: string;
  evidence: string;
  /** The command or action that gets past it. */
  next: Hint | string;
}

export function describeRefusal({ rule, evidence, next }: Refusal): string {
  return `[${rule}] ${evidence}. Next: ${spell(next)}`;
}
