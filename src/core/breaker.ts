// The circuit breaker: the signals on which a feature stops spending and asks a person.
import {
  allowanceOf,
  describeAllowance,
  describeSpend,
  formatCost,
  isOverBudget,
  percentSpent,
  spendOf,
} from "./budget.ts";
import { INTEGRATION } from "./chain.ts";
import type { Config } from "./config.ts";
import { type Facts, tasksIn } from "./facts.ts";
import { type Failure, failuresOf, taskProgress } from "./progress.ts";
import { plural } from "./text.ts";
import { neverRetries } from "./verdict.ts";

export type TaskSignal = "denied_command" | "repeat_finding" | "zero_retry_class" | "retry_cap";

export type Trip =
  | { signal: TaskSignal; task: string }
  | {
    signal: "too_many_escalations" | "footprint_violations" | "burndown" | "unreviewed_commit";
    detail: string;
  };

export type TaskStatus = "pending" | "in_progress" | "needs_retry" | "escalate" | "done";

/** Every reason for which the breaker is open, the most specific first. */
export function tripsOf(facts: Facts): Trip[] {
  if (facts.progress.solo) return [];
  const { config: { circuit_breaker: limits }, progress: { sinceResume } } = facts;
  const failed = new Set(sinceResume.failures.map((failure) => failure.task));
  const trips: Trip[] = [...failed].flatMap((task) => {
    const signal = escalationOf(facts, task);
    return signal ? [{ signal, task }] : [];
  });
  if (trips.length > limits.max_escalations_per_feature) {
    trips.push({ signal: "too_many_escalations", detail: String(trips.length) });
  }
  if (sinceResume.strays > 0 && sinceResume.strays >= limits.footprint_violations.halt) {
    trips.unshift({ signal: "footprint_violations", detail: String(sinceResume.strays) });
  }
  const { bypass } = sinceResume;
  if (bypass) trips.unshift({ signal: "unreviewed_commit", detail: bypass.commit.slice(0, 7) });
  if (isOverBudget(facts)) trips.push({ signal: "burndown", detail: burndownOf(facts) });
  return trips;
}

/** Spent and allowed, in whichever of tokens and dollars is further along. */
function burndownOf(facts: Facts): string {
  const [spend, { tokens, cost_usd }] = [spendOf(facts.progress), allowanceOf(facts)];
  return cost_usd !== null && spend.cost_usd / cost_usd > spend.tokens / tokens
    ? `${formatCost(spend.cost_usd)}/${formatCost(cost_usd)}`
    : `${spend.tokens}/${tokens}`;
}

export function describeTrip(trip: Trip): string {
  return `${trip.signal}:${"task" in trip ? trip.task : trip.detail}`;
}

/** By signal, those that are past their warning mark. */
export function warningsOf(facts: Facts): Map<Trip["signal"], string> {
  const { burndown, footprint_violations: { warn, halt } } = facts.config.circuit_breaker;
  const { strays } = facts.progress.sinceResume;
  const [spend, allowance] = [spendOf(facts.progress), allowanceOf(facts)];
  const warnings = new Map<Trip["signal"], string>();
  if (strays > 0 && strays >= warn) {
    warnings.set(
      "footprint_violations",
      `${plural(strays, "write")} outside a footprint; the breaker trips at ${halt}`,
    );
  }
  if (percentSpent(spend, allowance) >= burndown.warn_pct) {
    const budget = describeAllowance(allowance);
    warnings.set(
      "burndown",
      `Past ${burndown.warn_pct}% of the budget of ${budget}: ${describeSpend(spend)}`,
    );
  }
  return warnings;
}

/** Why this task may not be tried again, if it may not. */
export function escalationOf(facts: Facts, task: string): TaskSignal | undefined {
  const failures = failuresOf(facts.progress, task);
  const last = failures.at(-1);
  if (!last || !taskProgress(facts.progress, task).failure || tasksIn(facts, task).length === 0) {
    return undefined;
  }
  if (failedForDenial(last, failures.at(-2))) return "denied_command";
  if (last.verdict.repeat_finding) return "repeat_finding";
  // A person confirms what follows the security review, so its holes can go to a developer first.
  const isRepairable = last.source === "security" && last.verdict.failure_class === "security";
  const retries = retriesFor(isRepairable ? "mechanical" : last.verdict.failure_class, facts.config);
  if (retries === 0) return "zero_retry_class";
  const attempts = facts.progress.sinceResume.attemptLimit ?? retries + 1;
  return failures.length >= attempts ? "retry_cap" : undefined;
}

export function statusOf(facts: Facts, id: string): TaskStatus {
  const task = taskProgress(facts.progress, id);
  if (task.done) return "done";
  if (escalationOf(facts, id)) return "escalate";
  if (task.submitted) return "in_progress";
  return task.failure ? "needs_retry" : "pending";
}

function retriesFor(failureClass: string | null, { retries }: Config): number {
  const name = failureClass ?? "mechanical";
  return neverRetries(name) || !Object.hasOwn(retries, name) ? 0 : retries[name] ?? 0;
}

/** Agents often work around a denial, so it is the cause only if they gave up or met it again. */
function failedForDenial(last: Failure, previous: Failure | undefined): boolean {
  if (last.source === "developer") return last.denied.length > 0;
  return last.source === "checks" && last.denied.some((command) => previous?.denied.includes(command));
}

/** Those that hold up work on this task. Another task's own trouble does not. */
export function tripsAgainst(facts: Facts, task: string | undefined): Trip[] {
  return tripsOf(facts).filter((trip) => !("task" in trip) || trip.task === task || task === INTEGRATION);
}
