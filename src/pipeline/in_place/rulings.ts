// What a gate says of a client's tool call, and the journal's record of it.
import type { Event } from "../../core/events.ts";
import type { Refusal } from "../../core/refusal.ts";
import type { Feature } from "../feature.ts";
import type { Guard, OpenCall } from "./binding.ts";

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

/** Records the ruling and returns it, or returns undefined if the feature turns out to be over. */
export async function uphold(guard: Guard, use: ToolCall, ruling: Ruling): Promise<Ruling | undefined> {
  if (guard.rulings) {
    const { tool, id, session } = use;
    Deno.writeTextFileSync(guard.rulings, `${JSON.stringify({ ...ruling, tool, id, session })}\n`, {
      append: true,
    });
    return ruling;
  }
  const [{ openProject }, { Active }] = await Promise.all([import("../project.ts"), import("./active.ts")]);
  // A config that cannot be read loses the record, and must not lose the refusal.
  const project = await openProject(guard.root).catch(() => undefined);
  if (!project) return ruling;
  using active = (await Active.open(project)).active;
  if (!active) return undefined;
  await recordRuling(active.feature, use, ruling);
  return ruling;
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
