// The end of a subagent. Its last message is its reply, and only the one that was dispatched for a call ends it.
import { oneLine } from "../../core/text.ts";
import type { Binding, OpenCall } from "../../engine/feature/binding.ts";
import { amendCall, endCall, openActive, runningCalls } from "../../engine/harness/hooks.ts";
import type { Active } from "../../engine/in_place/active.ts";
import type { Ending } from "../../engine/in_place/calls.ts";
import { listFolder } from "../../exec/system/files.ts";
import type { Answer } from "./answers.ts";
import { callOf, subagentFile } from "./attribution.ts";
import { fieldsOf, listOf, type Payload, textOf } from "./payload.ts";
import { readTranscript } from "./transcript.ts";

export async function subagentStop(payload: Payload, binding: Binding): Promise<Answer> {
  const { agentId, agentType, fields } = payload;
  // Compaction fires this too, with no type.
  if (!agentId || !agentType) return undefined;
  using active = await openActive(binding.root);
  const call = active && callOf(payload, active.binding, agentId);
  if (!active || !call) return undefined;
  const outcome = { kind: "replied", reply: textOf(fields.last_assistant_message) ?? "" } as const;
  const transcript = textOf(fields.agent_transcript_path) ?? subagentFile(payload, agentId, ".jsonl");
  await endCall(active, call.call, { outcome, ...readTranscript(transcript) });
}

/** In the background this comes at the launch; in the foreground, at an end that SubagentStop may have missed. */
export async function afterDispatch(payload: Payload, binding: Binding): Promise<Answer> {
  using active = await openActive(binding.root);
  if (!active) return undefined;
  const { status, agentId, content } = fieldsOf(payload.fields.tool_response);
  const call = runningCalls(active.binding).find(({ ticket }) => ticket === payload.toolUse);
  if (!call) return undefined;
  if (payload.event === "PostToolUseFailure") return void await cutShort(active, payload, call);
  await amendCall(active, call.call, { agentId: textOf(agentId) });
  if (status === "async_launched") return undefined;
  const reply = listOf(content).flatMap(({ text }) => textOf(text) ?? []).join("\n");
  const outcome: Ending["outcome"] = status === "completed"
    ? { kind: "replied", reply }
    : { kind: "failed", reason: `The subagent ended as ${oneLine(String(status))}` };
  await endCall(active, call.call, {
    outcome,
    ...readTranscript(subagentFile(payload, String(agentId), ".jsonl")),
  });
}

/** Ends the running calls whose subagents are not among `alive`. Returns whether there were any. */
export async function reapCalls(active: Active, payload: Payload, alive: string[]): Promise<boolean> {
  const living = new Set(alive.map((id) => callOf(payload, active.binding, id)?.call));
  const lost = runningCalls(active.binding).filter(({ call }) => !living.has(call));
  for (const call of lost) await cutShort(active, payload, call);
  return lost.length > 0;
}

/** An API error or an interrupt is not the agent's doing, but what it spent still counts. */
async function cutShort(active: Active, payload: Payload, call: OpenCall): Promise<void> {
  const agentId = call.agentId ?? listFolder(subagentFile(payload, "", "").replace(/agent-$/, ""))
    .flatMap(({ name }) => /^agent-(.+)\.jsonl$/.exec(name)?.[1] ?? [])
    .find((id) => callOf(payload, active.binding, id)?.call === call.call);
  const spent = agentId ? readTranscript(subagentFile(payload, agentId, ".jsonl")) : {};
  await endCall(active, call.call, { outcome: { kind: "interrupted" }, ...spent });
}
