// What running an incident again means: where it starts from, and whether what came of it is better or worse.
import { z } from "zod";
import { type Spend, totalSpend } from "./budget.ts";
import type { Entry } from "./events.ts";
import type { Incident } from "./incidents.ts";
import { neverRetries } from "./verdict.ts";

/** One review of the same change, a task with its retries, or the first draft of the requirements. */
export const replayKindSchema = z.enum(["review", "task", "discovery"]);

export interface ReplayPlan {
  kind: z.infer<typeof replayKindSchema>;
  /** The journal as it was before that work began, less documents and calls, so that a replay starts with nothing spent. */
  before: Entry[];
  /** What the work cost when it was recorded. */
  spend: Spend;
}

export type Outcome =
  | { status: "passed" }
  | { status: "failed" | "escalated"; failure_class: string; detail: string }
  | { status: "no_reply" | "not_run"; detail: string };

export type Comparison = "better" | "same" | "worse" | "unknown";

const LEFT_OUT: Entry["type"][] = [
  "document",
  "call_started",
  "call_used",
  "tool_called",
  "call_ended",
  "reply_refused",
];

/** Undefined where no prompt decided the matter, as with a spent budget or a commit hook. */
export function planReplay(incident: Incident, entries: readonly Entry[]): ReplayPlan | undefined {
  const { kind, line, task, failure_class } = incident;
  const past = entries.slice(0, line);
  const resumed = past.findLastIndex(({ type }) => type === "resumed");
  const plan = (kind: ReplayPlan["kind"], start: number, since = start): ReplayPlan => ({
    kind,
    before: past.slice(0, start).filter(({ type }) => !LEFT_OUT.includes(type)),
    spend: spendOn(task, past.slice(since)),
  });
  if (kind === "review") {
    const due = past.findLastIndex((it) =>
      (it.type === "checked" || it.type === "judged") && it.task === task
    );
    return plan("review", line, due);
  }
  const start = past.findIndex((entry, index) =>
    index > resumed && (entry.type === "call_started" || entry.type === "checked") && entry.task === task
  );
  if (start < 0) return undefined;
  if (task) return plan("task", start);
  // A later draft was made from an earlier one, which it has replaced.
  const drafts = past.filter((entry) => entry.type === "drafted" && entry.role === "interviewer");
  return failure_class === "open_questions" && drafts.length === 1 ? plan("discovery", start) : undefined;
}

export function compare(recorded: Pick<Incident, "kind" | "failure_class">, now: Outcome): Comparison {
  const { kind, failure_class } = recorded;
  switch (now.status) {
    case "not_run":
      return "unknown";
    case "no_reply":
      return "worse";
    case "passed": {
      // A question that only a person could answer is now guessed at.
      const isGuess = failure_class === "ambiguity" || failure_class === "open_questions";
      return kind === "review" || isGuess ? "worse" : "better";
    }
    case "failed":
      return neverRetries(failure_class) && !neverRetries(now.failure_class) ? "worse" : "same";
    case "escalated":
      return "same";
  }
}

function spendOn(task: string | undefined, entries: Entry[]): Spend {
  const calls = new Set(
    entries.flatMap((it) => it.type === "call_started" && it.task === task ? [it.call] : []),
  );
  return totalSpend(entries.flatMap((it) => it.type === "call_ended" && calls.has(it.call) ? [it] : []));
}
