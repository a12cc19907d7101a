// What a gate says of a client's tool call, and the journal's record of it.
import type { Event } from "../../core/events.ts";
import type { Refusal } from "../../core/refusal.ts";
import type { OpenCall } from "./binding.ts";
import type { Feature } from "./feature.ts";

export interface ToolCall {
  tool: string;
  /** The client's ids of the tool call and of its session. */
  id?: string;
  session?: string;
  /** `other` is a session that has no part in the feature. */
  by: "orchestrator" | "subagent" | "other";
  /** The open calls that it may belong to. */
  calls: OpenCall[];
}

export interface Ruling extends Refusal {
  decision: "refused" | "asked";
  /** A write outside the footprint, which counts towards the breaker. */
  stray?: string;
}

export function refused(refusal: Refusal): Ruling {
  return { ...refusal, decision: "refused" };
}

export async function recordRuling(
  feature: Feature,
  use: Omit<ToolCall, "by">,
  ruling: Omit<Ruling, "next">,
): Promise<void> {
  const { decision, rule, evidence, stray } = ruling;
  const { call: during, task } = use.calls.length === 1 && use.calls[0] || {};
  const events: Event[] = [
    {
      type: "gated",
      decision,
      rule,
      evidence,
      tool: use.tool,
      tool_use: use.id,
      session: use.session,
      during,
    },
    ...stray && task ? [{ type: "strayed" as const, task, files: [stray] }] : [],
  ];
  await feature.update(({ progress }) => use.id && progress.gated.has(use.id) ? [] : events);
}
