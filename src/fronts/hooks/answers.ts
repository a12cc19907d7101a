// A hook's answers, in Claude Code's JSON, which Codex and the Pi extension read too.
import { describeRefusal } from "../../core/refusal.ts";
import type { Ruling } from "../../engine/feature/rulings.ts";
import type { Fields } from "./payload.ts";

/** Undefined lets the client carry on. */
export type Answer = Fields | undefined;

/** The client cuts off what is much longer. */
const CONTEXT_LIMIT = 9000;

export function decide(ruling: Ruling): Answer {
  return forToolCall({
    permissionDecision: ruling.decision === "asked" ? "ask" : "deny",
    permissionDecisionReason: `agent-harness: ${describeRefusal(ruling)}`,
  });
}

export function rewriteInput(updatedInput: Fields): Answer {
  return forToolCall({ updatedInput });
}

export function tellModel(hookEventName: string, text: string): Answer {
  return { hookSpecificOutput: { hookEventName, additionalContext: text.slice(0, CONTEXT_LIMIT) } };
}

export function tellPerson(systemMessage: string): Answer {
  return { systemMessage };
}

/** Has the model go on, where it meant to stop. */
export function keepWorking(reason: string): Answer {
  return { decision: "block", reason: reason.slice(0, CONTEXT_LIMIT) };
}

function forToolCall(fields: Fields): Answer {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } };
}
