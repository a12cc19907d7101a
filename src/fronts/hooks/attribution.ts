// Which of the feature's calls a hook event belongs to. Subagents start in any order, so order is never used.
import type { Binding, Guard, OpenCall } from "../../engine/feature/binding.ts";
import type { ToolCall } from "../../engine/feature/rulings.ts";
import { readText } from "../../exec/system/files.ts";
import { fieldsOf, type Payload, textOf } from "./payload.ts";
import { runningCalls } from "../../engine/harness/hooks.ts";

/** The client nests subagents no deeper. */
const MAX_DEPTH = 3;

export function toolCallOf(payload: Payload, guard: Guard | Binding): ToolCall {
  const { tool, toolUse: id, session, agentId, agentType } = payload;
  const known = { tool, id, session };
  if (!("dir" in guard)) return { ...known, by: "subagent", calls: guard.calls };
  // A host over MCP has no session id to give, and plays every role itself.
  if (guard.session === undefined) {
    const calls = guard.solo ? [guard.solo] : runningCalls(guard);
    return { ...known, by: agentId && !guard.solo ? "subagent" : "orchestrator", calls };
  }
  if (session !== guard.session) return { ...known, by: "other", calls: [] };
  if (guard.solo) return { ...known, by: "orchestrator", calls: [guard.solo] };
  if (!agentId) return { ...known, by: "orchestrator", calls: [] };
  for (let agent: string | undefined = agentId, depth = 0; agent && depth < MAX_DEPTH; depth++) {
    const call = callOf(payload, guard, agent);
    if (call) return { ...known, by: "subagent", calls: [call] };
    agent = sidecarOf(payload, agent)?.parent;
  }
  // The sidecar is not a documented format. Without it, a write may be that of any call of this type.
  const calls = sidecarOf(payload, agentId)?.ticket
    ? []
    : runningCalls(guard).filter((call) => !call.agentId && call.agentType === agentType);
  return { ...known, by: "subagent", calls };
}

/** The running call for which this very subagent was dispatched. */
export function callOf(payload: Payload, binding: Binding, agentId: string): OpenCall | undefined {
  const running = runningCalls(binding);
  const paired = running.find((call) => call.agentId === agentId);
  const ticket = paired || running.length === 0 ? undefined : sidecarOf(payload, agentId)?.ticket;
  return paired ?? running.find((call) => ticket !== undefined && call.ticket === ticket);
}

export function subagentFile({ transcript }: Payload, agentId: string, ending: string): string {
  return `${transcript.replace(/\.jsonl$/, "")}/subagents/agent-${agentId}${ending}`;
}

function sidecarOf(payload: Payload, agentId: string): { ticket?: string; parent?: string } | undefined {
  try {
    const { toolUseId, parentAgentId } = fieldsOf(
      JSON.parse(readText(subagentFile(payload, agentId, ".meta.json")) ?? "{}"),
    );
    return { ticket: textOf(toolUseId), parent: textOf(parentAgentId) };
  } catch {
    // The client is half-way through writing it.
    return undefined;
  }
}
