// What a feature wants of a person. A park stops it; an amendment waits while the work goes on.
import type { Park } from "../core/events.ts";
import type { Facts } from "../core/facts.ts";
import { needsAmendment } from "../core/questions.ts";
import { isArchitectureDue } from "../pipeline/decisions/architecture.ts";
import { pendingRequest } from "../pipeline/decisions/signing.ts";

export function waitOf(facts: Facts): { at: string; park: Park } | undefined {
  const { parked, closed } = facts.progress;
  const request = closed ? undefined : pendingRequest(facts);
  return parked ?? (request && { at: request.at, park: needsAmendment(facts, request) });
}

/** Whether the approval screen is about the architecture alone, since no plan follows from it yet. */
export function isAboutArchitecture(facts: Facts): boolean {
  const { architecture, plan } = facts.chain;
  return architecture !== undefined && (!plan || isArchitectureDue(facts));
}

/** Which verdict on its finished change a feature waits for, if any. */
export function verdictDue({ progress: { parked } }: Facts): "confirmation" | "dependencies" | undefined {
  if (parked?.park.terminal === "needs_confirmation") return "confirmation";
  return parked?.park.reasons.includes("major_dependency") ? "dependencies" : undefined;
}
