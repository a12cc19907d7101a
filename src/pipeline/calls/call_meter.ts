// Follows one running agent call: journals what it uses, shows it in the live log, and stops it when too dear.
import type { CallEvent } from "../../agents/provider.ts";
import { isOverBudget } from "../../core/budget.ts";
import { oneLine } from "../../core/text.ts";
import { writeAtomic } from "../../system/files.ts";
import type { Feature } from "../feature.ts";

export interface CallMeter {
  take(event: CallEvent): void;
  /** Aborts once the feature is over its budget, or the call over its dollars. */
  spent: AbortSignal;
}

export function meterCall(feature: Feature, call: string, logName: string, dollars = Infinity): CallMeter {
  const log = feature.liveLog(logName);
  writeAtomic(log, "");
  const spent = new AbortController();
  return {
    spent: spent.signal,
    take(event) {
      if (event.type === "tool") {
        feature.note({ type: "tool_called", call, name: event.name });
        Deno.writeTextFileSync(log, `${event.name} ${oneLine(event.detail, 300)}\n`, { append: true });
        return;
      }
      const facts = feature.note({ type: "call_used", call, usage: event.usage });
      if (isOverBudget(facts) || (event.usage.cost_usd ?? 0) > dollars) spent.abort();
    },
  };
}
