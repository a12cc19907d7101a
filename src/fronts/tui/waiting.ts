// What a feature wants of a person. A park stops it; an amendment waits while the work goes on.
import type { Ask } from "../../core/asks/ask.ts";
import { needsAmendment } from "../../core/asks/hold_ups.ts";
import { type Facts, pendingRequest } from "../../core/facts.ts";
import { isArchitectureDue } from "../../engine/harness/pure.ts";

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

/** Which verdict on its finished change a feature waits for, if any. */
export function verdictDue(facts: Facts): "confirmation" | "dependencies" | undefined {
  const kind = waitOf(facts)?.park.kind;
  return kind === "confirmation" || kind === "dependencies" ? kind : undefined;
}
