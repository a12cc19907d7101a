// Drives any CLI that prints its events as JSON lines. An adapter gives the command line and reads the events.
import { remove } from "../system/files.ts";
import type { Adapter, Launch } from "./adapter.ts";
import { assertInstalled, runAgent } from "./agent_process.ts";
import { CallState } from "./call_state.ts";
import { jsonLines } from "./json_lines.ts";
import type { CallRequest, CallResult, Provider } from "./provider.ts";

const KILLED_BY_SIGNAL = 128;

export function streamingProvider(adapter: Adapter, checkout: string): Provider {
  return {
    name: adapter.name,
    assertAvailable: () => assertInstalled(adapter.name, adapter.installHint),
    async call(request) {
      const scratch = Deno.makeTempDirSync({ prefix: "agent-harness-" });
      try {
        return await drive(adapter, adapter.launch(request, { checkout, scratch }), request);
      } finally {
        remove(scratch);
      }
    },
  };
}

async function drive(adapter: Adapter, launch: Launch, request: CallRequest): Promise<CallResult> {
  const { name, installHint } = adapter;
  using call = new CallState(request);
  const read = adapter.reader();
  let started = false;
  const onStdout = jsonLines((event) => {
    started = true;
    for (const report of read(event)) call.take(report);
  });
  const command = [name, ...launch.args];
  const { trouble, exitCode } = await runAgent(request, {
    ...launch,
    command,
    installHint,
    onStdout,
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
  return call.result(trouble ?? { kind: "failed", reason: `${name} exited without a readable result` });
}
