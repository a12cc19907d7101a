// Whether something is happening to a feature now, in a loop or in a client's session.
import type { Facts } from "../core/facts.ts";
import type { Call } from "../core/progress.ts";
import type { FeatureStatus } from "../pipeline/status.ts";

interface Subject {
  facts: Facts;
  status: FeatureStatus;
}

/** A session holds no lease on its calls. Any other open call of an unleased feature was left by a crash. */
export function liveCalls({ facts, status }: Subject): Call["started"][] {
  if (facts.progress.closed) return [];
  return [...facts.progress.calls.values()].filter(({ ended }) => !ended).map(({ started }) => started)
    .filter((started) => status.status === "running" || "session" in started);
}

export function isAtWork(subject: Subject): boolean {
  return subject.status.status === "running" || liveCalls(subject).length > 0;
}

/** The feature's status, with a session's work counted as running. */
export function shownStatus(subject: Subject): FeatureStatus["status"] {
  return subject.status.status === "pending" && isAtWork(subject) ? "running" : subject.status.status;
}
