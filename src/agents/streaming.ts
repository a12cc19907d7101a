// Drives any CLI that prints its events as JSON lines. An adapter gives the command line and reads the events.
import { join } from "node:path";
import { HarnessError } from "../core/error.ts";
import type { Policy } from "../exec/runner.ts";
import { remove } from "../exec/system/files.ts";
import type { Adapter, Launch } from "./adapter.ts";
import { assertInstalled, runAgent } from "./agent_process.ts";
import { isUnrestricted, refusalOf } from "./auto_mode.ts";
import { CallState } from "./call_state.ts";
import { mayWrite } from "./casting.ts";
import { jsonLines } from "./json_lines.ts";
import { namingKey } from "./keys.ts";
import { loadPrices, noPrice, ownPrice, type PriceList } from "./prices.ts";
import type { CallRequest, CallResult, Provider } from "./provider.ts";
import { plainReply } from "./structured_reply.ts";

const KILLED_BY_SIGNAL = 128;

export function streamingProvider(adapter: Adapter, checkout: string): Provider {
  return {
    name: adapter.name,
    versionCommand: [adapter.program, "--version"],
    assertAvailable(role, confined) {
      assertInstalled(adapter.program, adapter.installHint);
      const refusal = role && !confined && refusalOf(adapter, role, mayWrite(role));
      if (refusal) throw new HarnessError("operational", refusal.reason, { hint: refusal.hint });
    },
    async assertPriced(role, model, prices) {
      if (adapter.countsDollars || (await loadPrices(prices))(model)) return;
      const { reason, hint } = noPrice(adapter.name, role, model);
      throw new HarnessError("operational", reason, { hint });
    },
    async call(request) {
      const { role, model, permissions: { write } } = request;
      const { confined } = await request.runner.confinement();
      const priceOf = await loadPrices(request.prices);
      const isUncounted = request.maxCostUsd !== undefined && !adapter.countsDollars && !priceOf(model);
      const refusal = isUncounted
        ? noPrice(adapter.name, role, model)
        : !confined && refusalOf(adapter, role, write);
      if (refusal) return { outcome: { kind: "unusable", ...refusal }, usage: null, deniedCommands: [] };

      const scratch = Deno.makeTempDirSync({ prefix: "agent-harness-" });
      const file = (name: string, text: string): string => {
        Deno.writeTextFileSync(join(scratch, name), text);
        return join(scratch, name);
      };
      try {
        const unrestricted = isUnrestricted(adapter, write);
        // At a price of the user's own, the CLI's count of dollars is not the one that the limit goes by.
        const maxCostUsd = ownPrice(request.prices, model) ? undefined : request.maxCostUsd;
        const launch = adapter.launch({ ...request, maxCostUsd }, { checkout, confined, unrestricted, file });
        const needs = adapter.needs(checkout);
        const readable = [...needs.readable ?? [], scratch, ...write ? [] : [request.cwd]];
        const result = await drive(adapter, launch, { kind: "agent", ...needs, readable }, request, priceOf);
        const { outcome } = result;
        return {
          ...result,
          outcome: outcome.kind === "replied" && adapter.structuresReplies
            ? { ...outcome, reply: plainReply(role, outcome.reply) }
            : namingKey(outcome, () => adapter.keys?.(model, checkout) ?? []),
        };
      } finally {
        remove(scratch);
      }
    },
  };
}

async function drive(
  adapter: Adapter,
  launch: Launch,
  policy: Policy,
  request: CallRequest,
  priceOf: PriceList,
): Promise<CallResult> {
  const { name, installHint } = adapter;
  using call = new CallState(request, priceOf);
  const read = adapter.reader();
  let started = false;
  const onStdout = jsonLines((event) => {
    started = true;
    for (const report of read(event)) call.take(report);
  });
  const command = [adapter.program, ...launch.args];
  const { trouble, exitCode } = await runAgent(request, {
    ...launch,
    command,
    installHint,
    policy,
    onStdout,
    isBusy: () => call.isInTool,
    enough: call.enough,
  });
  onStdout("\n");

  // A CLI that gives up before its first event, as on an option that it does not know, will do so every time.
  if (!started && trouble?.kind === "failed" && exitCode !== undefined && exitCode < KILLED_BY_SIGNAL) {
    return call.result({
      kind: "unusable",
      reason: `${name} did not start. ${trouble.reason}`,
      hint: installHint,
    });
  }
  const result = call.result(
    trouble ?? { kind: "failed", reason: `${name} exited without a readable result` },
  );
  if (result.outcome.kind !== "failed" || !exitCode || !adapter.explainExit) return result;
  return { ...result, outcome: adapter.explainExit(exitCode, result.outcome.reason) };
}
