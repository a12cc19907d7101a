// Makes one provider call in a process of its own, which a test can give a cleared environment, another
// user or a signal. Takes a `Call` on stdin and prints a `Called`.
import type { CallEvent, CallRequest, CallResult } from "../../src/agents/provider.ts";
import { createProvider } from "../../src/agents/providers.ts";
import type { Config } from "../../src/core/config.ts";

export interface Call {
  provider: string;
  custom: Config["providers"];
  root: string;
  request: Omit<CallRequest, "signal" | "onEvent">;
  /** Aborts the call once it has used this many output tokens. */
  stopAtOutput?: number;
}

export interface Called extends CallResult {
  events: CallEvent[];
}

if (import.meta.main) {
  const { provider, custom, root, request, stopAtOutput = Infinity }: Call = await new Response(
    Deno.stdin.readable,
  ).json();
  const events: CallEvent[] = [];
  const stop = new AbortController();
  const result = await createProvider(provider, custom, root).call({
    ...request,
    signal: stop.signal,
    onEvent(event) {
      events.push(event);
      if (event.type === "usage" && event.usage.output >= stopAtOutput) stop.abort();
    },
  });
  await new Blob([JSON.stringify({ ...result, events })]).stream().pipeTo(Deno.stdout.writable);
}
