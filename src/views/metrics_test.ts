import assert from "node:assert/strict";
import { calibrationFrom, proposeBudget } from "../core/budget.ts";
import { configSchema } from "../core/config.ts";
import { featureMetrics, summarize } from "./metrics.ts";
import { apply, startProgress } from "../core/progress.ts";
import { failure, PASS } from "../core/verdict.ts";

/** Each event comes with its second on the clock. */
function replay(events) {
  const entries = [[0, { type: "opened" }], [0, { type: "based", detected: { checks: {} } }], ...events]
    .map(([second, event]) => ({ v: 1, at: new Date(second * 1000).toISOString(), ...event }));
  const progress = startProgress(entries[0], entries[1]);
  for (const entry of entries.slice(2)) apply(progress, entry);
  const tasks = ["a", "b"].map((id) => ({ id, agent: "backend", estimate: 100 }));
  const facts = {
    id: "f",
    config: configSchema.parse({}),
    chain: { plan: { tasks } },
    progress,
    signature: {},
  };
  return { facts, metrics: featureMetrics(facts, entries) };
}

function call(role, task, from, to, tokens) {
  const call = `${role} ${task} ${from}`;
  const usage = tokens
    ? { input: tokens, output: 0, cache_write: 0, cache_read: 999, cost_usd: tokens / 100 }
    : null;
  return [
    [from, { type: "call_started", call, role, task }],
    [to, { type: "call_ended", call, outcome: "replied", usage }],
  ];
}

const judged = (second, task, attempt, verdict) => [second, { type: "judged", task, attempt, verdict }];

Deno.test("the share that went to anyone but developers is unknown if a call's usage is", () => {
  const known = replay([...call("developer", "a", 0, 1, 300), ...call("reviewer", "a", 1, 2, 100)]).metrics;
  const unknown = replay([...call("developer", "a", 0, 1, 300), ...call("reviewer", "a", 1, 2)]).metrics;
  assert.deepEqual([known, unknown, summarize([known, unknown])].map((each) => each.overhead_share), [
    0.25,
    null,
    0.25,
  ]);
});

Deno.test("a failed attempt counts towards the cost of the task that then passes", () => {
  const { metrics } = replay([
    ...call("developer", "a", 0, 1, 100),
    judged(1, "a", 1, failure("contract", [{ detail: "x" }])),
    ...call("developer", "a", 1, 2, 200),
    ...call("reviewer", "a", 2, 3, 50),
    judged(3, "a", 2, PASS),
    ...call("developer", "b", 3, 4, 150),
    judged(4, "b", 1, PASS),
  ]);
  const { specialists, failures } = summarize([metrics]);
  assert.deepEqual(metrics.burndown.points.map(({ tokens }) => tokens), [100, 300, 350, 500]);
  assert.deepEqual(failures, { contract: 1 });
  assert.deepEqual(specialists, [{
    specialist: "backend",
    passing_tasks: 2,
    first_pass_rate: 0.5,
    tokens_per_passing_task: 250,
    cost_per_passing_task: 2.5,
    actual_to_estimate: 2.25,
  }]);
});

Deno.test("unknown usage stays unknown, and is never counted as free", () => {
  const unmetered = [...call("developer", "a", 0, 1), judged(1, "a", 1, PASS)];
  const perTask = (events) => summarize([replay(events).metrics]).specialists[0].tokens_per_passing_task;
  assert.equal(perTask(unmetered), null);
  assert.equal(perTask([...unmetered, ...call("developer", "b", 1, 2, 80), judged(2, "b", 1, PASS)]), 80);
  assert.equal(summarize([]).first_pass_rate, null);
});

Deno.test("time goes to its stage, once for parallel tasks, and a wait goes to none", () => {
  const [a, b] = [call("developer", "a", 1000, 1030), call("developer", "b", 1000, 1020)];
  const { metrics } = replay([
    ...call("planner", undefined, 60, 70),
    [70, { type: "parked" }],
    [900, { type: "resumed" }],
    [1000, { type: "checked", passed: true, results: [{ seconds: 5, passed: true }], byproducts: [] }],
    ...[a[0], b[0], b[1], a[1]],
    [1030, { type: "committed", commit: "c0ffee" }],
    [9000, { type: "landed" }],
  ]);
  assert.deepEqual(metrics.seconds, { waiting: 985, plan: 10, baseline: 5, tasks: 30 });
});

Deno.test("calibration needs three samples, follows their median, is bounded, and scales the budget", () => {
  const samples = [[3, 3], [1.9, 2.04, 50], [0.1, 0.1, 0.1], [9, 9, 9]];
  assert.deepEqual(samples.map(calibrationFrom), [1, 2, 0.5, 4]);
  const { facts } = replay([]);
  assert.deepEqual([proposeBudget(facts), proposeBudget({ ...facts, calibration: 2 })], [426_000, 852_000]);
});
