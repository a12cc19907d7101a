import assert from "node:assert/strict";
import * as fc from "fast-check";
import { spendOf } from "../../core/budget.ts";
import { configSchema } from "../../core/config.ts";
import { apply, startProgress } from "../../core/progress.ts";
import { budgetTokens } from "../../core/usage.ts";
import { failure, PASS } from "../../core/verdict.ts";
import { traceOf } from "./trace.ts";
import { waterfall } from "./waterfall.ts";

const START = [
  { type: "opened", description: "add f", track: "standard", by: "tester" },
  { type: "based", ref: "main", commit: "c", tree: "t", detected: { checks: {} } },
];
const usage = (input) => ({ input, output: 1, cache_write: 2, cache_read: 3, cost_usd: 0.5 });
const started = (call, role, task?) => ({
  type: "call_started",
  call,
  role,
  task,
  attempt: 1,
  provider: "p",
});
const parked = {
  type: "parked",
  park: { terminal: "escalated", reasons: ["retry_cap:a"], question: "?", evidence: [] },
};

/** Each event comes `after` milliseconds after the one before. */
function derive(events, isOver = false, tasks = []) {
  let time = Date.UTC(2026, 0);
  const entries = [...START, ...events].map(({ after = 0, ...event }) => (
    { ...event, at: new Date(time += after).toISOString() }
  ));
  const progress = startProgress(entries[0], entries[1]);
  for (const entry of entries.slice(2)) apply(progress, entry);
  const facts = {
    id: "f",
    config: configSchema.parse({}),
    chain: { contracts: {}, plan: { tasks } },
    progress,
    signature: {},
  };
  return { trace: traceOf(facts, entries, isOver), progress };
}

/** Calls, checks, verdicts and questions in any order. A call ends only while it is running. */
const histories = fc.array(
  fc.record({
    move: fc.nat(7),
    task: fc.constantFrom("a", "b", "integration"),
    after: fc.constantFrom(0, 700),
  }),
  { maxLength: 30, size: "max" },
).map((moves) => {
  const running = [];
  return moves.flatMap(({ move, task, after }, index) => {
    const call = move < 2 ? String(index) : running[0];
    if (move < 2) running.push(call);
    if (move === 3) running.shift();
    const event = [
      started(call, "planner"),
      started(call, "developer", task),
      call && { type: "call_used", call, usage: usage(index) },
      call && { type: "call_ended", call, outcome: "replied", usage: after ? usage(100 + index) : null },
      { type: "checked", task, results: [{ name: "test", passed: true, seconds: 0.4 }], byproducts: [] },
      {
        type: "judged",
        task,
        attempt: 1,
        source: "review",
        verdict: after ? PASS : failure("mechanical", []),
      },
      parked,
      { type: "from_a_later_version" },
    ][move];
    return event ? [{ ...event, after }] : [];
  });
});

Deno.test("a span that has ended never changes, and a closed feature's spans hold all of its spend", async () => {
  await fc.assert(
    fc.property(histories, fc.nat(30), (events, cut) => {
      const { trace, progress } = derive([...events, { type: "abandoned", by: "tester" }], true);
      const final = new Map(trace.spans.map((span) => [span.id, span]));
      assert.equal(final.size, trace.spans.length);
      assert.ok(
        trace.spans.every(({ start, end, parent }) => start <= end && (!parent || final.has(parent))),
      );
      const tokens = trace.spans.reduce((sum, span) => sum + (span.usage ? budgetTokens(span.usage) : 0), 0);
      assert.equal(tokens, spendOf(progress).tokens);
      for (const span of derive(events.slice(0, cut)).trace.spans) {
        if (span.end !== undefined) assert.deepEqual(final.get(span.id), span);
      }
    }),
    { seed: 9, numRuns: 300 },
  );
});

Deno.test("neither a crash nor a night's wait for a person swamps the waterfall", () => {
  const context = 8 * 3600_000;
  const { trace } = derive([
    started("1", "developer", "a"),
    { type: "call_used", call: "1", usage: usage(5), after: 60_000 },
    { type: "call_ended", call: "1", outcome: "lost", usage: null, after: context },
    parked,
    { type: "resumed", by: "tester", after: context },
    started("2", "developer", "a"),
    { type: "call_ended", call: "2", outcome: "replied", usage: null, after: 60_000 },
  ]);
  const calls = waterfall(trace, { barWidth: 14 }).filter(({ span }) => span.kind === "call");
  assert.deepEqual(calls.map(({ bar, duration }) => [bar, duration]), [
    ["██████        ", "1m00s"],
    ["        ██████", "1m00s"],
  ]);
});

Deno.test("a failure class that is prose stays out of what is always exported", () => {
  const verdict = failure("the key in .env\nis wrong", []);
  const { trace } = derive([{ type: "judged", task: "a", attempt: 1, source: "review", verdict }]);
  assert.doesNotMatch(JSON.stringify(trace), /\.env/);
  assert.equal(trace.scores.find(({ name }) => name === "failure_class").value, "other");
});

Deno.test("a task that is reopened is scored once, for all of its work", () => {
  const round = (call, attempt) => [
    started(call, "developer", "a"),
    { type: "call_ended", call, outcome: "replied", usage: usage(97), after: 10 },
    { type: "judged", task: "a", attempt, source: "review", verdict: PASS },
  ];
  const { trace } = derive([...round("1", 1), ...round("2", 2)], false, [{
    id: "a",
    agent: null,
    estimate: 50,
  }]);
  const last = trace.spans.findLast(({ kind }) => kind === "task");
  assert.deepEqual(trace.scores.filter(({ name }) => name === "task_tokens"), [
    { span: last.id, task: "a", name: "task_tokens", value: 200 },
  ]);
});

Deno.test("a task's commit does not count the task a second time", () => {
  const { trace } = derive([
    { type: "judged", task: "a", attempt: 1, source: "review", verdict: PASS },
    { type: "task_committed", task: "a", commit: "c0ffee1", after: 10 },
  ]);
  assert.equal(trace.spans.filter(({ kind }) => kind === "task").length, 1);
});
