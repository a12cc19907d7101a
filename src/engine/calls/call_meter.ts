// Follows one running agent call: journals what it uses, shows it in the live log, and stops it when too dear.
import type { CallEvent } from "../../agents/provider.ts";
import { isOverBudget } from "../../core/budget.ts";
import type { EventOf } from "../../core/events.ts";
import { oneLine, TOOL_MARK } from "../../core/text.ts";
import { writeAtomic } from "../../exec/system/files.ts";
import type { Feature } from "../feature/feature.ts";

export interface CallMeter {
  take(event: CallEvent): void;
  /** Aborts once the feature is over its budget, or the call over its dollars, or if its spend cannot be recorded. */
  spent: AbortSignal;
}

export function meterCall(
  feature: Feature,
  call: string,
  logName: string,
  dollars: () => number,
): CallMeter {
  const log = feature.liveLog(logName);
  writeAtomic(log, "");
  writeAtomic(`${log}.model`, "");
  let isMidLine = false;
  function show(text: string): void {
    if (text) isMidLine = !text.endsWith("\n");
    Deno.writeTextFileSync(log, text, { append: true });
  }
  const spent = new AbortController();
  return {
    spent: spent.signal,
    take(event) {
      switch (event.type) {
        case "words":
          return show(event.text);
        case "model":
          return writeAtomic(`${log}.model`, event.name);
        case "tool":
          feature.note({ type: "tool_called", call, name: event.name }).catch((error) => spent.abort(error));
          return show(`${isMidLine ? "\n" : ""}${TOOL_MARK}${event.name} ${oneLine(event.detail, 300)}\n`);
        case "usage":
          if ((event.usage.cost_usd ?? 0) > dollars()) spent.abort();
          feature.note({ type: "call_used", call, usage: event.usage })
            .then((facts) => isOverBudget(facts) && spent.abort(), (error) => spent.abort(error));
      }
    },
  };
}

/** Every call begins here, whether the harness starts the agent or a client does. Returns its id. */
export async function recordCallStart(
  feature: Feature,
  about: Omit<EventOf<"call_started">, "type" | "call">,
): Promise<string> {
  const call = crypto.randomUUID().slice(0, 8);
  await feature.record({ type: "call_started", call, ...about });
  return call;
}
