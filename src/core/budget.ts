// What a feature has spent, what it may spend, and what it will probably need.
import type { Config } from "./config.ts";
import { type Facts, hasTester, isApproved, unfinishedTasks } from "./facts.ts";
import type { Call, Progress } from "./progress.ts";
import { isStrict } from "./strict.ts";
import { formatNumber, plural } from "./text.ts";
import { budgetTokens } from "./usage.ts";

export interface Spend {
  tokens: number;
  cost_usd: number;
  calls: number;
  /** Calls whose provider gave no token count, and calls for which it gave no cost. */
  unknown_tokens: number;
  unknown_cost: number;
}

export interface Allowance {
  tokens: number;
  cost_usd: number | null;
}

export function totalSpend(calls: Iterable<Pick<Call, "usage">>): Spend {
  const spend = { tokens: 0, cost_usd: 0, calls: 0, unknown_tokens: 0, unknown_cost: 0 };
  for (const { usage } of calls) {
    spend.calls++;
    if (usage) spend.tokens += budgetTokens(usage);
    else spend.unknown_tokens++;
    if (typeof usage?.cost_usd === "number") spend.cost_usd += usage.cost_usd;
    else spend.unknown_cost++;
  }
  return spend;
}

export function spendOf(progress: Progress): Spend {
  const spend = totalSpend(progress.calls.values());
  return { ...spend, tokens: spend.tokens + (progress.imported?.tokens ?? 0) };
}

/** The approved budget. While there is none, the default ceiling stands in. */
export function allowanceOf(facts: Facts): Allowance {
  const { approval } = facts.progress;
  const tokens = approval && isApproved(facts)
    ? approval.budget
    : Math.max(facts.config.budgets.feature_ceiling, approval?.budget ?? 0);
  return { tokens, cost_usd: approval?.max_cost_usd ?? null };
}

/** How much of the allowance is gone, by whichever of tokens and dollars is further along. */
export function percentSpent(spend: Spend, allowance: Allowance): number {
  return 100 * Math.max(spend.tokens / allowance.tokens, spend.cost_usd / (allowance.cost_usd ?? Infinity));
}

/** A reviewer reads what the developer wrote, but writes little. */
const REVIEW_SHARE = 0.5;

/** What is spent, plus two rounds of work and review for each task that is left and for the whole. */
export function proposeBudget(facts: Facts): number {
  const { budgets } = facts.config;
  const estimates = unfinishedTasks(facts).map((task) => task.estimate ?? budgets.per_task_default);
  const integration = Math.max(budgets.per_task_default, ...estimates);
  const security = isStrict(facts.progress) ? integration * REVIEW_SHARE + budgets.call_overhead : 0;
  const tester = hasTester(facts) ? integration + budgets.call_overhead : 0;
  const rounds = 2 *
    [...estimates, integration].reduce((sum, each) => sum + roundCost(each, budgets), security + tester);
  return Math.ceil((spendOf(facts.progress).tokens + rounds * (facts.calibration ?? 1)) / 1000) * 1000;
}

/** Fewer samples say little, and a few odd tasks must neither starve a budget nor unbind it. */
const CALIBRATION = { leastSamples: 3, least: 0.5, most: 4 };

/** The median of what rounds cost against their forecast, to one decimal. */
export function calibrationFrom(ratios: readonly number[]): number {
  if (ratios.length < CALIBRATION.leastSamples) return 1;
  const median = ratios.toSorted((a, b) => a - b)[ratios.length >> 1] ?? 1;
  return Math.round(10 * Math.min(CALIBRATION.most, Math.max(CALIBRATION.least, median))) / 10;
}

/** The budget of an approval that names none. A person's choice stands until they approve past it. */
export function defaultBudget(facts: Facts, auto: boolean): { budget: number; budget_chosen: boolean } {
  const { approval } = facts.progress;
  if (approval?.budget_chosen && (auto || spendOf(facts.progress).tokens < approval.budget)) {
    return { budget: approval.budget, budget_chosen: true };
  }
  const ceiling = auto ? facts.config.budgets.feature_ceiling : Infinity;
  return { budget: Math.min(proposeBudget(facts), ceiling), budget_chosen: false };
}

export function isOverBudget(facts: Facts): boolean {
  return percentSpent(spendOf(facts.progress), allowanceOf(facts)) >=
    facts.config.circuit_breaker.burndown.halt_pct;
}

/** The forecast for one attempt at a task, with its review. */
export function roundCost(estimate: number, budgets: Config["budgets"]): number {
  return estimate * (1 + REVIEW_SHARE) + 2 * budgets.call_overhead;
}

export function describeSpend({ tokens, cost_usd, calls, unknown_tokens, unknown_cost }: Spend): string {
  if (calls > 0 && unknown_tokens === calls && tokens === 0) {
    return `usage unknown (${plural(calls, "call")})`;
  }
  const counted = `${unknown_tokens > 0 ? "at least " : ""}${formatNumber(tokens)} tokens`;
  if (unknown_cost === calls) return tokens === 0 ? counted : `${counted}, cost unknown`;
  return `${unknown_cost > 0 ? "at least " : ""}${formatCost(cost_usd)}, ${counted}`;
}

export function describeAllowance({ tokens, cost_usd }: Allowance): string {
  return `${cost_usd === null ? "" : `${formatCost(cost_usd)} or `}${formatNumber(tokens)} tokens`;
}

/** What an allowance comes to in dollars: its own limit, or else its tokens at the rate that the feature has paid. */
export function priceOfAllowance({ tokens, cost_usd }: Allowance, spend: Spend): string | undefined {
  if (cost_usd !== null) return formatCost(cost_usd);
  const isPriced = spend.cost_usd > 0 && spend.tokens > 0 && spend.unknown_cost <= spend.unknown_tokens;
  return isPriced ? `about ${formatCost(tokens * spend.cost_usd / spend.tokens)}` : undefined;
}

/** Dollars first, wherever a price is known. */
export function describeBudget(allowance: Allowance, spend: Spend): string {
  const estimate = allowance.cost_usd === null && priceOfAllowance(allowance, spend);
  return `${estimate ? `${estimate}, as ` : ""}${describeAllowance(allowance)}`;
}

export function formatCost(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.01 ? 4 : 2)}`;
}
