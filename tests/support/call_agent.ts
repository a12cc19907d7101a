// Makes one provider call in a process of its own, which a test can give a cleared environment, another
// user or a signal. Takes a `Call` on stdin and prints a `Called`.
import type { CallEvent, CallRequest, CallResult } from "../../src/agents/provider.ts";
import { createProvider } from "../../src/agents/providers.ts";
import { type Config, configSchema } from "../../src/core/config.ts";
import { createRunner } from "../../src/exec/runner.ts";

export interface Call {
  provider: string;
  custom: Config["providers"];
  root: string;
  request: Omit<CallRequest, "runner" | "signal" | "onEvent" | "onOutput">;
  /** Aborts the call once it has used this many output tokens. */
  stopAtOutput?: number;
  keepOutput?: boolean;
}

export interface Called extends CallResult {
  events: CallEvent[];
  /** What `onOutput` received, if the call asked for it. */
  output: { stdout: string; stderr: string };
}

if (import.meta.main) {
  const { provider, custom, root, request, stopAtOutput = Infinity, keepOutput }: Call = await new Response(
    Deno.stdin.readable,
  ).json();
  const repository = { root, commonDir: `${root}/.git`, stateDir: `${root}/../state` };
  const events: CallEvent[] = [];
  const output = { stdout: "", stderr: "" };
  const stop = new AbortController();
  const result = await createProvider(provider, custom, root).call({
    ...request,
    runner: createRunner({ repository, config: configSchema.parse({}) }),
    signal: stop.signal,
    onOutput: keepOutput ? (text, stream) => output[stream] += text : undefined,
    onEvent(event) {
      events.push(event);
      if (event.type === "usage" && event.usage.output >= stopAtOutput) stop.abort();
    },
  });
  await new Blob([JSON.stringify({ ...result, events, output })]).stream().pipeTo(Deno.stdout.writable);
}
