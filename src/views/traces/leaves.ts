// The spans that a single journal entry makes, complete at once, and the scores that go with them.
import type { Entry, EntryOf } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import type { TaskMetrics } from "../metrics.ts";
import { narrate } from "../narration.ts";
import { describeFinding } from "../../core/verdict.ts";
import { classLabel, type Score, type Span } from "./span.ts";

export type Scores = Record<string, Score["value"] | null | undefined>;

/** It starts at its entry unless it says otherwise, and with no end it is an instant. */
export type Leaf = Pick<Span, "kind" | "name"> & Partial<Omit<Span, "id" | "parent">> & { scores?: Scores };

export function leavesOf(entry: Entry, facts: Facts): Leaf[] {
  switch (entry.type) {
    case "opened":
    case "drafted":
      return [];
    case "tool_called":
      return [{
        kind: "tool",
        name: entry.name,
        start: Date.parse(entry.began ?? "") || Date.parse(entry.at),
      }];
    case "checked":
      return [...checks(entry), ...proofs(entry)];
    case "judged":
      return [verdict(entry)];
    case "sealed":
      return [{ kind: "event", name: "sealed", attributes: { changeset: entry.changeset } }];
    case "approved": {
      const { auto, budget, forced } = entry;
      const status = forced.length > 0 ? "forced" : auto ? "approved automatically" : "approved";
      const attributes = { decision: "approved", auto, budget };
      return [{ kind: "gate", name: "approval", status, attributes, output: narrate(entry, facts) }];
    }
    case "rejected":
      return [gate("approval", "rejected", "by a person", entry.feedback)];
    case "gated":
      return [gate(entry.tool, entry.decision, entry.rule, entry.evidence)];
    case "strayed":
      return [gate("footprint", "refused", "outside_footprint", entry.files.join("\n"))];
    case "reply_refused":
      return [gate("reply", "refused", `invalid_reply:${entry.role}`, entry.problems.join("\n"))];
    case "commit_refused":
      return [gate("commit", "refused", "commit_hook", entry.output)];
    case "parked": {
      const { terminal, reasons, question, evidence } = entry.park;
      const parked = gate("parked", terminal, reasons.join(", "), [question, ...evidence].join("\n"));
      return [terminal.startsWith("needs_") ? { ...parked, level: undefined } : parked];
    }
    default: {
      const output = narrate(entry, facts);
      const isTrouble = ["warned", "waiting", "stalled", "bypassed"].includes(entry.type);
      return output
        ? [{ kind: "event", name: entry.type, output, level: isTrouble ? "warning" : undefined }]
        : [];
    }
  }
}

/** The figures of `metrics`, under the same conditions: a task counts once judged, its tokens if all are known. */
export function taskScores({ attempts, passed, estimate, actual, spend }: TaskMetrics): Scores {
  if (attempts === 0) return {};
  const isMeasured = spend.calls > 0 && spend.unknown_tokens === 0;
  return {
    task_first_pass: passed && attempts === 1,
    ...isMeasured && { task_tokens: spend.tokens, task_passed: Number(passed) },
    ...passed && actual !== null && { task_estimate: estimate, task_actual: actual },
  };
}

function gate(name: string, decision: string, reason: string, output: string): Leaf {
  const status = decision === reason ? decision : `${decision}: ${reason}`;
  return { kind: "gate", name, level: "warning", status, attributes: { decision, reason }, output };
}

/** The checks ran one after another, up to the moment of the entry. */
function checks({ at, task, changeset, results }: EntryOf<"checked">): Leaf[] {
  let end = Date.parse(at) - results.reduce((total, { seconds }) => total + Math.round(seconds * 1000), 0);
  return results.map(({ name, command, passed, seconds, output }) => ({
    kind: "check",
    name,
    start: end,
    end: end += Math.round(seconds * 1000),
    level: passed ? undefined : "error",
    status: passed ? "passed" : "failed",
    attributes: { task, changeset, passed },
    input: command,
    output: output || undefined,
  }));
}

function proofs({ task, changeset, proofs = [] }: EntryOf<"checked">): Leaf[] {
  return proofs.map(({ criteria, command, proven, outcome, output }) => ({
    kind: "check",
    name: "proof",
    level: proven ? undefined : "error",
    status: `${criteria.join(" ")} ${proven ? "proven" : "unproven"}`,
    attributes: { task, changeset, passed: proven },
    input: command,
    output: `${outcome}\n${output}`.trim(),
  }));
}

function verdict({ task, attempt, source, changeset, verdict }: EntryOf<"judged">): Leaf {
  const { status, findings } = verdict;
  const failure_class = classLabel(verdict.failure_class);
  const passed = status === "pass";
  return {
    kind: "verdict",
    name: "verdict",
    level: passed ? undefined : "error",
    status: `${source}: ${status}${failure_class ? ` (${failure_class})` : ""}`,
    attributes: { task, attempt, source, changeset, passed, failure_class, findings: findings.length },
    output: findings.map(describeFinding).join("\n") || undefined,
    scores: {
      [source === "review" || source === "security" ? "review_passed" : "attempt_passed"]: passed,
      failure_class,
    },
  };
}
