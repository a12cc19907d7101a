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
import type { CallRequest, CallResult, Provider } from "./provider.ts";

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
    async call(request) {
      const { write } = request.permissions;
      const { confined } = await request.runner.confinement();
      const refusal = !confined && refusalOf(adapter, request.role, write);
      if (refusal) return { outcome: { kind: "unusable", ...refusal }, usage: null, deniedCommands: [] };

      const scratch = Deno.makeTempDirSync({ prefix: "agent-harness-" });
      const file = (name: string, text: string): string => {
        Deno.writeTextFileSync(join(scratch, name), text);
        return join(scratch, name);
      };
      try {
        const unrestricted = isUnrestricted(adapter, write);
        const launch = adapter.launch(request, { checkout, confined, unrestricted, file });
        const needs = adapter.needs();
        const readable = [...needs.readable ?? [], scratch, ...write ? [] : [request.cwd]];
        return await drive(adapter, launch, { kind: "agent", ...needs, readable }, request);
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
): Promise<CallResult> {
  const { name, installHint } = adapter;
  using call = new CallState(request);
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
