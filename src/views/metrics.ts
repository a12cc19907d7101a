// What features cost and where their time went. Every figure follows from the journals alone.
import { allowanceOf, type Spend, spendOf, totalSpend } from "../core/budget.ts";
import { INTEGRATION } from "../core/chain.ts";
import type { Entry } from "../core/events.ts";
import { type Facts, plannedTasks } from "../core/facts.ts";
import { type Call, taskProgress } from "../core/progress.ts";
import { budgetTokens } from "../core/usage.ts";

export interface FeatureMetrics {
  id: string;
  spend: Spend;
  /** What its developers spent, repairs included, and the share that went to anyone else. */
  development: Spend;
  overhead_share: number | null;
  burndown: Burndown;
  tasks: TaskMetrics[];
  /** Failed attempts by class, those of the whole change included. */
  failures: Record<string, number>;
  /** Wall-clock seconds by stage, and under `waiting` the time in which nothing ran. */
  seconds: Record<string, number>;
}

export interface Burndown {
  budget: number;
  warn_pct: number;
  halt_pct: number;
  /** The tokens spent in all, after each call. */
  points: { at: string; tokens: number }[];
}

export interface TaskMetrics {
  id: string;
  specialist: string;
  passed: boolean;
  attempts: number;
  /** The planner's estimate for one developer call, and what the developer used over all attempts. */
  estimate: number;
  actual: number | null;
  /** Development and review, failed attempts included. */
  spend: Spend;
}

export interface Summary {
  spend: Spend;
  overhead_share: number | null;
  /** Of the tasks that have been judged, the share that passed at the first attempt. */
  first_pass_rate: number | null;
  specialists: SpecialistMetrics[];
  failures: Record<string, number>;
  seconds: Record<string, number>;
}

export interface SpecialistMetrics {
  specialist: string;
  passing_tasks: number;
  first_pass_rate: number | null;
  /** Tasks that never passed were paid for too, so their spend is spread over those that did. */
  tokens_per_passing_task: number | null;
  cost_per_passing_task: number | null;
  actual_to_estimate: number | null;
}

export const WAITING = "waiting";

const STAGE_OF_ROLE: Record<string, string> = {
  interviewer: "discovery",
  researcher: "research",
  architect: "architecture",
  planner: "plan",
};

export function featureMetrics(facts: Facts, entries: readonly Entry[]): FeatureMetrics {
  const failed = [...facts.progress.tasks.values()].flatMap(({ verdicts }) => verdicts)
    .filter(({ verdict }) => verdict.status === "fail");
  const spend = spendOf(facts.progress);
  const calls = [...facts.progress.calls.values()];
  const development = totalSpend(calls.filter(({ started }) => started.role === "developer"));
  return {
    id: facts.id,
    spend,
    development,
    // What another tool spent is known only as a total.
    overhead_share: facts.progress.imported?.tokens ? null : overheadShare(spend, development),
    burndown: burndownOf(facts),
    tasks: taskMetrics(facts),
    failures: addUp(failed.map(({ verdict }) => [verdict.failure_class ?? "mechanical", 1])),
    seconds: secondsByStage(entries),
  };
}

export function summarize(features: readonly FeatureMetrics[]): Summary {
  const tasks = features.flatMap((feature) => feature.tasks).filter(({ attempts }) => attempts > 0);
  const known = features.filter(({ overhead_share }) => overhead_share !== null);
  return {
    spend: addSpend(features),
    overhead_share: overheadShare(
      addSpend(known),
      addSpend(known.map(({ development }) => ({ spend: development }))),
    ),
    first_pass_rate: firstPassRate(tasks),
    specialists: [...Map.groupBy(tasks, (task) => task.specialist)].map(specialistMetrics),
    failures: addUp(features.flatMap(({ failures }) => Object.entries(failures))),
    seconds: addUp(features.flatMap(({ seconds }) => Object.entries(seconds))),
  };
}

/** Of the dollars if every call has a price, or else of the tokens. A call of unknown size would count as free. */
function overheadShare(all: Spend, development: Spend): number | null {
  if (all.unknown_cost === 0 && all.cost_usd > 0) return 1 - development.cost_usd / all.cost_usd;
  return all.unknown_tokens === 0 ? ratio(all.tokens - development.tokens, all.tokens) : null;
}

export function burndownOf(facts: Facts): Burndown {
  const { calls, imported, approval, closed } = facts.progress;
  let tokens = imported?.tokens ?? 0;
  const points = [...calls.values()]
    .flatMap(({ started, ended, usage }) => usage ? [{ at: (ended ?? started).at, usage }] : [])
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .map(({ at, usage }) => ({ at, tokens: tokens += budgetTokens(usage) }));
  // A later change to the config lapses an approval, but not the budget that a closed feature ran on.
  const budget = closed && approval ? approval.budget : allowanceOf(facts).tokens;
  return { budget, ...facts.config.circuit_breaker.burndown, points };
}

export function taskMetrics(facts: Facts): TaskMetrics[] {
  const calls = Map.groupBy(facts.progress.calls.values(), ({ started }) => started.task);
  return plannedTasks(facts).map(({ id, agent, estimate }) => {
    const { done, attempts } = taskProgress(facts.progress, id);
    const own: Call[] = calls.get(id) ?? [];
    const developer = totalSpend(own.filter(({ started }) => started.role === "developer"));
    return {
      id,
      specialist: agent ?? "unassigned",
      passed: done,
      attempts,
      estimate: estimate ?? facts.config.budgets.per_task_default,
      actual: developer.calls > 0 && developer.unknown_tokens === 0 ? developer.tokens : null,
      spend: totalSpend(own),
    };
  });
}

function specialistMetrics([specialist, tasks]: [string, TaskMetrics[]]): SpecialistMetrics {
  const passing = tasks.filter(({ passed }) => passed);
  const perPassingTask = (amountOf: (spend: Spend) => number, unknown: keyof Spend): number | null => {
    // A task whose usage is unknown is left out, as it would otherwise count as free.
    const known = tasks.filter(({ spend }) => spend.calls > 0 && spend[unknown] === 0);
    return ratio(amountOf(addSpend(known)), known.filter(({ passed }) => passed).length);
  };
  const measured = passing.filter(({ actual }) => actual !== null);
  return {
    specialist,
    passing_tasks: passing.length,
    first_pass_rate: firstPassRate(tasks),
    tokens_per_passing_task: perPassingTask(({ tokens }) => tokens, "unknown_tokens"),
    cost_per_passing_task: perPassingTask(({ cost_usd }) => cost_usd, "unknown_cost"),
    actual_to_estimate: ratio(sum(measured, ({ actual }) => actual ?? 0), sum(measured, (t) => t.estimate)),
  };
}

/** The time up to each entry goes to that entry's stage, so tasks that run side by side count once. */
function secondsByStage(entries: readonly Entry[]): Record<string, number> {
  const running = new Map<string, string>();
  const spans: [string, number][] = [];
  let stage = WAITING;
  let idle = true;
  let parked = false;
  let previous: Entry | undefined;
  for (const entry of entries) {
    const elapsed = previous ? Math.max(0, Date.parse(entry.at) - Date.parse(previous.at)) / 1000 : 0;
    stage = ("call" in entry && running.get(entry.call)) || (stageOf(entry) ?? stage);
    const lost = entry.type === "call_ended" && entry.outcome === "lost";
    // Checks have no entry for their start, so after a wait only their own seconds are work.
    const checking = entry.type === "checked" ? sum(entry.results, ({ seconds }) => seconds) : 0;
    const worked = lost ? 0 : idle && running.size === 0 ? Math.min(elapsed, checking) : elapsed;
    spans.push([stage, worked], [WAITING, elapsed - worked]);

    if (entry.type === "call_started") running.set(entry.call, stage);
    if (entry.type === "call_ended") running.delete(entry.call);
    // An interview makes its calls while the feature is parked.
    parked = entry.type === "parked" || (parked && entry.type !== "resumed");
    idle = parked || isFollowedByWait(entry) ||
      (idle && entry.type !== "checked" && entry.type !== "call_started");
    // Landing and the pull request may come days later.
    if (entry.type === "committed") break;
    previous = entry;
  }
  return addUp(spans.filter(([, seconds]) => seconds > 0));
}

function isFollowedByWait(entry: Entry): boolean {
  if (entry.type === "call_ended") return entry.outcome === "stopped";
  return ["resumed", "stalled", "waiting"].includes(entry.type);
}

export function stageOf(entry: Entry): string | undefined {
  if ("role" in entry && entry.role === "security") return "security";
  if (entry.type === "judged" && entry.source === "security") return "security";
  if (entry.type === "discussed" || entry.type === "signed_off") return "architecture";
  if (entry.type === "confirmation") return "confirmation";
  if ("task" in entry && entry.task) return entry.task === INTEGRATION ? "integration" : "tasks";
  if (entry.type === "call_started") return STAGE_OF_ROLE[entry.role] ?? entry.role;
  if (entry.type === "checked") return "baseline";
  return entry.type === "sealed" ? "commit" : undefined;
}

function firstPassRate(judged: TaskMetrics[]): number | null {
  return ratio(judged.filter(({ passed, attempts }) => passed && attempts === 1).length, judged.length);
}

export function addSpend(items: readonly { spend: Spend }[]): Spend {
  const total = totalSpend([]);
  for (const key of Object.keys(total) as (keyof Spend)[]) total[key] = sum(items, ({ spend }) => spend[key]);
  return total;
}

function addUp(amounts: [name: string, amount: number][]): Record<string, number> {
  const groups = Map.groupBy(amounts, ([name]) => name);
  return Object.fromEntries(
    groups.entries().map(([name, group]) => [name, Number(sum(group, ([, amount]) => amount).toFixed(3))]),
  );
}

function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}
