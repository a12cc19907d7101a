// The generated files of a chain. They are views of the journal for people and scripts, and are never read back.
import { describeTrip, statusOf, tripsOf } from "../core/breaker.ts";
import { spendOf } from "../core/budget.ts";
import { INTEGRATION } from "../core/chain.ts";
import { type EntryOf, FORMAT_VERSION } from "../core/events.ts";
import { type Facts, plannedTasks, unfinishedTasks } from "../core/facts.ts";
import { taskProgress } from "../core/progress.ts";
import { describeDecider } from "../core/strict.ts";
import { unacknowledged } from "../core/version.ts";
import { fenced } from "../core/documents/markdown.ts";

export const STATE_FILE = "state.json";
export const DISCUSSION_FILE = "architecture-discussion.md";

export function reviewFile({ task, attempt, source }: EntryOf<"judged">): string {
  return source === "security" ? `security.${attempt}.json` : `review.${task}.${attempt}.json`;
}

export function reviewView({ task, attempt, verdict, changeset, source }: EntryOf<"judged">): object {
  return { v: FORMAT_VERSION, task, attempt, ...verdict, changeset, source };
}

export function approvalView(approval: EntryOf<"approved">): object {
  const { plan_hash, budget, by, at, forced, auto, max_cost_usd, signature } = approval;
  const override = forced.length > 0 ? { forced_override: forced } : {};
  return {
    v: FORMAT_VERSION,
    plan_hash,
    budget,
    approver: by,
    timestamp: at,
    ...override,
    auto,
    max_cost_usd,
    signature,
  };
}

export function discussionView({ progress: { discussion } }: Facts): string {
  const revisions = discussion.filter((turn) => turn.type === "drafted");
  const turns = discussion.map((turn) => {
    if (turn.type === "signed_off") return `## Signed off by ${describeDecider(turn)}, ${turn.at}`;
    return turn.type === "drafted"
      ? `## Revision ${revisions.indexOf(turn) + 1}, ${turn.at}\n\n${fenced(turn.text ?? "", "markdown")}`
      : `## ${turn.revise ? "Feedback" : "Remark"} from ${describeDecider(turn)}, ${turn.at}\n\n${turn.text}`;
  });
  return `${["# Discussion of the architecture", ...turns].join("\n\n")}\n`;
}

export function divergenceView({ progress }: Facts): object {
  const byTask = Map.groupBy(progress.strays, ({ task }) => task);
  return {
    v: FORMAT_VERSION,
    footprint_violations: Object.fromEntries(byTask.entries().map(([task, files]) => [task, files.length])),
    events: progress.strays,
    tokens_spent: spendOf(progress).tokens,
  };
}

export function dependenciesView(facts: Facts, changes = facts.progress.version?.changes ?? []): object {
  const last = facts.progress.acknowledgements.at(-1);
  const has_major = changes.some(({ severity }) => severity === "major");
  const acknowledged = unacknowledged(facts, changes).length === 0;
  const by = has_major && acknowledged ? { acknowledged_by: last?.by, acknowledged_at: last?.at } : {};
  return { v: FORMAT_VERSION, changes, has_major, acknowledged, ...by };
}

export function versionView({ version, level, previous, at, skipped }: EntryOf<"versioned">): object {
  return { v: FORMAT_VERSION, code_version: version, level, previous, at, skipped };
}

export function historyView({ progress: { milestones } }: Facts): object {
  const entries = milestones.map(({ name, at, artifacts }, index) => ({
    dev_version: index + 1,
    milestone: name,
    at,
    artifacts,
  }));
  return { v: FORMAT_VERSION, entries, dev_version: entries.length };
}

export function stateView(facts: Facts, sealed: boolean): object {
  const { progress } = facts;
  const ids = [
    ...plannedTasks(facts).map(({ id }) => id),
    ...progress.tasks.has(INTEGRATION) ? [INTEGRATION] : [],
  ];
  const reasons = sealed ? [] : tripsOf(facts).map(describeTrip);
  const open = unfinishedTasks(facts).length > 0 ? "execution" : "integration";
  return {
    v: FORMAT_VERSION,
    feature: facts.id,
    tasks: Object.fromEntries(ids.map((id) => [id, taskView(facts, id)])),
    phase: sealed ? "committed" : progress.graph ? open : "planning",
    health: reasons.length > 0 ? "tripped" : "ok",
    health_reasons: reasons,
    current_task: [...progress.calls.values()].findLast(({ started }) => started.role === "developer")
      ?.started.task,
  };
}

function taskView(facts: Facts, id: string): object {
  const { attempts, verdicts, failure } = taskProgress(facts.progress, id);
  const [last, status] = [verdicts.at(-1), statusOf(facts, id)];
  return {
    // The format has no word for work that is under way.
    status: status === "in_progress" ? (failure ? "needs_retry" : "pending") : status,
    attempts,
    last_review: last && reviewFile(last),
    pending_failure_class: failure?.verdict.failure_class,
    repeat_finding: failure?.verdict.repeat_finding || undefined,
  };
}
