// Whether something is happening to a feature now, in a loop or in a client's session.
import type { Facts } from "../../core/facts.ts";
import type { Call } from "../../core/progress.ts";
import type { FeatureStatus } from "../../engine/status.ts";

export interface Subject {
  facts: Facts;
  status: FeatureStatus;
  /** The checkout in which a client's session runs the feature, if one does. */
  activeIn?: string;
}

/** A session holds no lease on its calls. Any other open call of an unleased feature was left by a crash. */
export function liveCalls({ facts, status, activeIn }: Subject): Call["started"][] {
  if (facts.progress.closed || (status.status !== "running" && !activeIn)) return [];
  return [...facts.progress.calls.values()].filter(({ ended }) => !ended).map(({ started }) => started);
}

export function isAtWork(subject: Subject): boolean {
  return subject.status.status === "running" || liveCalls(subject).length > 0;
}

/** The feature's status, with a session's work counted as running. */
export function shownStatus(subject: Subject): FeatureStatus["status"] {
  return subject.status.status === "pending" && isAtWork(subject) ? "running" : subject.status.status;
}
