// Whether something is happening to a feature now, in a loop or in a client's session.
import type { Call } from "../../core/progress.ts";
import type { Card } from "../../engine/harness/board.ts";

/** A session holds no lease on its calls. Any other open call of an unleased feature was left by a crash. */
export function liveCalls({ facts, status, activeIn }: Subject): Call["started"][] {
  if (facts.progress.closed || (status.status !== "running" && !activeIn)) return [];
  return [...facts.progress.calls.values()].filter(({ ended }) => !ended).map(({ started }) => started);
}

export type Subject = Pick<Card, "facts" | "status" | "activeIn">;

export function isAtWork(subject: Subject): boolean {
  // One that is active in a checkout counts as running between its calls too.
  return subject.activeIn ? liveCalls(subject).length > 0 : subject.status.status === "running";
}
