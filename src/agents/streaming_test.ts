// What the real CLI cannot be made to do on demand, played by a shell script in its place.
import assert from "node:assert/strict";
import { AgentRig, type CallOptions, isRunning } from "../../tests/support/agent_rig.ts";
import type { Called } from "../../tests/support/call_agent.ts";

const INIT = { type: "system", subtype: "init" };
const RESULT = { type: "result", subtype: "success", is_error: false, result: "Done." };
const REPLIED = { kind: "replied", reply: "Done." };

/** Objects are printed as events and strings are run. */
function play(rig: AgentRig, steps: (object | string)[], request?: CallOptions["request"]): Promise<Called> {
  const lines = steps.map((step) =>
    typeof step === "string" ? step : `cat <<'END'\n${JSON.stringify(step)}\nEND`
  );
  rig.program("claude", lines.join("\n"));
  return rig.call({ request });
}

function reasonOf({ outcome }: Called): string {
  return `${outcome.kind}: ${"reason" in outcome ? outcome.reason : ""}`;
}

Deno.test("a result is accepted from a CLI that never exits", async () => {
  using rig = new AgentRig();
  const { outcome } = await play(rig, ["echo $$ > cli", RESULT, "sleep 600"], {
    idleTimeout: 600,
    timeout: 600,
  });
  assert.deepEqual(outcome, REPLIED);
  assert.ok(!isRunning(await rig.pid("cli")));
});

Deno.test("silence is a failure, unless the CLI is waiting out a limit", async () => {
  using rig = new AgentRig();
  const retry = { type: "system", subtype: "api_retry", attempt: 1, error: "rate_limit", error_status: 429 };
  assert.match(reasonOf(await play(rig, [INIT, "sleep 600"], { idleTimeout: 0.1 })), /^failed: .*silent/);
  assert.match(reasonOf(await play(rig, [retry, "sleep 600"], { idleTimeout: 1 })), /^limited: .*429/);
});

Deno.test("a CLI that dies at work has failed; one that cannot start is unusable", async () => {
  using rig = new AgentRig();
  assert.match(reasonOf(await play(rig, [INIT, "exit 1"])), /^failed: .*code 1/);
  assert.match(reasonOf(await play(rig, [INIT])), /^failed: .*without a readable result/);
  assert.match(reasonOf(await play(rig, ["echo unknown option >&2; exit 1"])), /^unusable: .*unknown option/);
});

Deno.test("a result is found after floods, with and without newlines", async () => {
  using rig = new AgentRig();
  const floods = ["yes | head -c 5000000", "printf '{'; head -c 30000000 /dev/zero; echo"];
  assert.deepEqual(
    (await play(rig, [...floods, `printf '%s' '${JSON.stringify(RESULT)}'`])).outcome,
    REPLIED,
  );
});

Deno.test("a reply past the size limit is a failure", async () => {
  using rig = new AgentRig();
  assert.match(
    reasonOf(await play(rig, [{ ...RESULT, result: "x".repeat(1_000_001) }])),
    /^failed: .*longer/,
  );
});

Deno.test("readings of 9, 9, 159 for one message count as 159", async () => {
  using rig = new AgentRig();
  const readings = [9, 9, 159].map((n) => ({
    type: "assistant",
    message: { id: "m", usage: { output_tokens: n } },
  }));
  const { events, usage } = await play(rig, [...readings, RESULT]);
  assert.deepEqual(events.map((event) => event.type === "usage" && event.usage.output), [9, 159]);
  assert.deepEqual(usage, { input: 0, output: 159, cache_write: 0, cache_read: 0, cost_usd: null });
});

Deno.test("cumulative readings of 1100, 1100, 3300 count as 3300", async () => {
  using rig = new AgentRig();
  const results = [1100, 1100, 3300].map((n) => ({
    ...RESULT,
    total_cost_usd: n / 1000,
    modelUsage: { opus: { inputTokens: n } },
  }));
  const { usage } = await play(rig, results);
  assert.deepEqual([usage?.input, usage?.cost_usd], [3300, 3.3]);
});

Deno.test("a subscription's limit gives its reset time, unless the call succeeded anyway", async () => {
  using rig = new AgentRig();
  const limit = {
    type: "rate_limit_event",
    rate_limit_info: { status: "rejected", resetsAt: 1_800_000_000 },
  };
  const { outcome } = await play(rig, [limit, { ...RESULT, is_error: true, result: "No more today" }]);
  assert.deepEqual(outcome, { kind: "limited", reason: "No more today", resetAt: 1_800_000_000_000 });
  assert.deepEqual((await play(rig, [limit, RESULT])).outcome, REPLIED);
  const overage = { ...limit, rate_limit_info: { ...limit.rate_limit_info, isUsingOverage: true } };
  const outage = await play(rig, [overage, { ...RESULT, is_error: true, api_error_status: 500 }]);
  assert.deepEqual([outage.outcome.kind, outage.outcome.resetAt], ["limited", undefined]);
});

Deno.test("Claude Code lets a command run for as long as the slowest check may", async () => {
  using rig = new AgentRig();
  const keep = 'for word; do case $word in --settings=*) cat "${word#*=}" >settings.json; esac; done';
  await play(rig, [keep, RESULT], { commandTimeout: 1200 });
  const { env } = JSON.parse(Deno.readTextFileSync(`${rig.workspace}/settings.json`));
  assert.deepEqual([env.BASH_DEFAULT_TIMEOUT_MS, env.BASH_MAX_TIMEOUT_MS], ["1200000", "1200000"]);
});

Deno.test("a call that times out costs what it has streamed", async () => {
  using rig = new AgentRig();
  const message = { id: "m", model: "house", usage: { input_tokens: 3000, output_tokens: 100 } };
  const { outcome, usage, events } = await play(
    rig,
    [{ type: "stream_event", event: { type: "message_start", message } }, "sleep 600"],
    { idleTimeout: 1, prices: { house: { input: 1, output: 10 } } },
  );
  assert.deepEqual([outcome.kind, usage.cost_usd, events.find((event) => event.usage).usage.cost_usd], [
    "failed",
    0.004,
    0.004,
  ]);
});

Deno.test("under a limit in dollars, a call that has worked is never free", async () => {
  using rig = new AgentRig();
  const request = { model: "house", maxCostUsd: 5, prices: { house: { input: 1, output: 10 } } };
  const codex = (event: object): Promise<Called> => {
    rig.program("codex", `echo '${JSON.stringify(event)}'; exit 1`);
    return rig.call({ provider: "codex", request });
  };
  const worked = await codex({ type: "item.started", item: { type: "command_execution", command: "ls" } });
  assert.deepEqual([worked.isEstimated, worked.usage.cost_usd.toFixed(2)], [true, "0.04"]);
  assert.equal((await codex({ type: "turn.failed", error: { message: "429" } })).usage, null);
  const message = { id: "m", model: "unlisted", usage: { input_tokens: 3000 } };
  assert.ok((await play(rig, [{ type: "assistant", message }], { maxCostUsd: 5 })).usage.cost_usd > 0);
});

Deno.test("a price in the config counts instead of the CLI's dollars, and of its limit", async () => {
  using rig = new AgentRig();
  const { usage } = await play(
    rig,
    ['case "$*" in *max-budget*) exit;; esac', {
      ...RESULT,
      total_cost_usd: 9,
      usage: { input_tokens: 3000 },
    }],
    { model: "house", maxCostUsd: 5, prices: { house: { input: 1, output: 10 } } },
  );
  assert.equal(usage?.cost_usd, 0.003);
});
