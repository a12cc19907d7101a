// Carries a feature across a compaction or a new session. What the model is told comes from the live files.
import type { Binding } from "../../engine/feature/binding.ts";
import {
  notedPosition,
  openActive,
  rememberPosition,
  runningCalls,
  savePosition,
} from "../../engine/harness/hooks.ts";
import { type Answer, tellModel } from "./answers.ts";
import type { Payload } from "./payload.ts";
import { reapCalls } from "./subagents.ts";

const MAP_OFFER = "To find your way in the code, start with `agent-harness graph map`, or " +
  '`agent-harness graph query "<words>"`: both cost far fewer tokens than a broad search.';

const TO_OWNER = [
  "You are running a feature with agent-harness.",
  "Go on with `agent-harness next`, and do what it prints.",
];
const TO_OTHER = [
  "An agent-harness feature is active in this checkout.",
  "Only if the user asks you to go on with it, run `agent-harness next`.",
];
/** Over MCP no session owns the feature. */
const TO_HOST = [
  "An agent-harness feature is active in this checkout, and your edits and commits are held to it.",
  "To go on with it, call the tool harness_next, and do what the reply says.",
];

export async function preCompact({ root }: Payload): Promise<Answer> {
  using active = await openActive(root);
  if (active) await savePosition(active);
  return undefined;
}

export async function sessionStart(payload: Payload, binding: Binding): Promise<Answer> {
  const isOwner = payload.session === binding.session;
  // A resumed session is a new process, so the subagents of the old one are gone.
  const reaps = isOwner && payload.fields.source === "resume";
  let position = reaps && runningCalls(binding).length > 0 ? undefined : await notedPosition(binding);
  if (position === undefined) {
    using active = await openActive(binding.root);
    if (!active) return undefined;
    if (reaps) await reapCalls(active, payload, []);
    position = await rememberPosition(active);
  }
  const [opening, advice] = isOwner ? TO_OWNER : binding.session ? TO_OTHER : TO_HOST;
  return tellModel("SessionStart", [opening, position, advice, MAP_OFFER].join("\n\n"));
}
