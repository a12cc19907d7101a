// What a feature wants of a person. A park stops it; an amendment waits while the work goes on.
import type { Ask } from "../../core/asks/ask.ts";
import { needsAmendment } from "../../core/asks/hold_ups.ts";
import { type Facts, pendingRequest } from "../../core/facts.ts";
import { isArchitectureDue, subjectOf } from "../../engine/harness/pure.ts";

export function waitOf(facts: Facts): { at: string; park: Ask } | undefined {
  const { parked, closed } = facts.progress;
  const request = closed ? undefined : pendingRequest(facts);
  return request && !(request.task && parked)
    ? { at: request.at, park: needsAmendment(facts, request) }
    : parked;
}

/** Whether the approval screen is about the architecture alone, since no plan follows from it yet. */
export function isAboutArchitecture(facts: Facts): boolean {
  const { architecture, plan } = facts.chain;
  return architecture !== undefined && (!plan || isArchitectureDue(facts));
}

/** Whether it waits for a yes or a no to its change, and not to a document. */
export function awaitsVerdict(facts: Facts): boolean {
  return !!facts.progress.parked && !["plan", "amendment", "architecture"].includes(subjectOf(facts));
}
