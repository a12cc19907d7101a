import assert from "node:assert/strict";
import { DailySpend } from "./daily_spend.ts";

const HOUR = 3_600_000;

function spendOf(...lines) {
  const spend = new DailySpend();
  for (const [hour, type, call, cost_usd] of lines) {
    spend.add(
      { type, call, at: new Date(hour * HOUR).toISOString(), usage: cost_usd && { cost_usd } },
      0,
      Infinity,
    );
  }
  return spend;
}

Deno.test("a dollar counts once, for 24 hours from when it was spent", () => {
  const spend = spendOf(
    [0, "call_used", "a", 1],
    [2, "call_used", "a", 3],
    [3, "call_ended", "b", null],
    [4, "call_ended", "c", 4],
    // A later run closes the call that a crash left open.
    [20, "call_ended", "a", 3],
  );
  assert.equal(spend.total(21 * HOUR), 7);
  assert.equal(spend.total(21 * HOUR, new Set(["c"])), 3);
  assert.equal(spend.fallsTo(7, 21 * HOUR), 21 * HOUR);
  assert.equal(spend.fallsTo(5, 21 * HOUR), 26 * HOUR);
  assert.deepEqual([25, 27, 29].map((hour) => spend.total(hour * HOUR)), [6, 4, 0]);
});

Deno.test("a dollar from a machine whose clock is days off counts for 24 hours too", () => {
  const spend = new DailySpend();
  for (const hour of [0, 200]) {
    const at = new Date(hour * HOUR).toISOString();
    spend.add({ type: "call_ended", call: at, at, usage: { cost_usd: 1 } }, 99 * HOUR, 100 * HOUR);
  }
  assert.deepEqual([122, 125].map((hour) => spend.total(hour * HOUR)), [2, 0]);
});
