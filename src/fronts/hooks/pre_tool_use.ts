// The gates before a tool call. An ordinary call is decided here; whatever is heavy is loaded only on need.
import { HarnessError, messageOf } from "../../core/error.ts";
import { spell } from "../../core/hint.ts";
import { commandGate } from "../../core/write_gates.ts";
import type { Binding, Guard } from "../../engine/feature/binding.ts";
import type { Ruling, ToolCall } from "../../engine/feature/rulings.ts";
import { hasFlag, refused, ruleOnWrite, uphold } from "../../engine/harness/hooks.ts";
import { ruleOnCommands } from "../../engine/harness/hooks.ts";
import { maySearch, mayShip, mayTouchHarness } from "../../exec/shell/glance.ts";
import { type Answer, decide, rewriteInput } from "./answers.ts";
import { toolCallOf } from "./attribution.ts";
import {
  DISPATCHING_TOOLS,
  editedFiles,
  EDITING_TOOLS,
  patchedFiles,
  type Payload,
  SHELL_TOOLS,
  textOf,
} from "./payload.ts";

/** The longest that the client lets a command run. Its default is too short for many test suites. */
const CHECKS_TIMEOUT_MS = 600_000;

export async function preToolUse(payload: Payload, guard: Guard | Binding): Promise<Answer> {
  const use = toolCallOf(payload, guard);
  if (EDITING_TOOLS.includes(use.tool)) return await beforeWrites(payload, guard, use, editedFiles(payload));
  if (SHELL_TOOLS.includes(use.tool)) return await beforeCommand(payload, guard, use);
  if (DISPATCHING_TOOLS.includes(use.tool) && "dir" in guard) {
    return await (await import("./dispatch.ts")).beforeDispatch(payload, guard, use);
  }
  return awaitsNudge(guard, use)
    ? await (await import("./nudge.ts")).beforeSearchTool(payload, guard)
    : undefined;
}

/** A commit or dispatch gate that cannot decide refuses, and so does every gate in the loop. */
export function undecided(
  payload: Payload | undefined,
  error: unknown,
  { isLoop }: { isLoop: boolean },
): Answer {
  const command = textOf(payload?.input.command) ?? "";
  const isGated = !payload || DISPATCHING_TOOLS.includes(payload.tool) || mayShip(command);
  if (!isLoop && !isGated) return undefined;
  const next = error instanceof HarnessError && error.hint ||
    "tell the user, who can run agent-harness doctor";
  return decide(
    refused({ rule: "undecided", evidence: `The gate could not decide: ${messageOf(error)}`, next }),
  );
}

/** A call that writes several files stands or falls as a whole, and counts once. */
async function beforeWrites(payload: Payload, guard: Guard, use: ToolCall, files: string[]): Promise<Answer> {
  let question: Ruling | undefined;
  for (const file of files) {
    const ruling = await ruleOnWrite(guard, use, file);
    if (ruling?.decision === "refused") return await answerTo(payload, guard, use, ruling);
    question ??= ruling;
  }
  return await answerTo(payload, guard, use, question);
}

async function beforeCommand(payload: Payload, guard: Guard | Binding, use: ToolCall): Promise<Answer> {
  const { client, input, cwd } = payload;
  const script = textOf(input.command) ?? "";
  const banned = commandGate(use.calls, script);
  // The command that sets a ban spells it out too.
  if (banned && !script.startsWith("agent-harness ")) {
    return await answerTo(payload, guard, use, refused(banned));
  }
  const mayPatch = client === "codex" && script.includes("*** Begin Patch");
  const isGated = mayPatch || mayShip(script) || mayTouchHarness(script, guard.feature) ||
    cwd.includes("/specs");
  if (!isGated && !(maySearch(script) && awaitsNudge(guard, use))) return undefined;

  const { readScript } = await import("../../exec/shell/git_calls.ts");

  const commands = await readScript(script, cwd, guard.root);
  const stopped = await answerTo(payload, guard, use, await ruleOnCommands(guard, use, commands));
  if (stopped) return stopped;
  // Codex also takes a patch as a here-document.
  const patchDir = mayPatch && commands.find(({ program }) => /^apply_?patch$/.test(program))?.cwd;
  if (patchDir) return await beforeWrites(payload, guard, use, patchedFiles(script, patchDir));
  const verbs = commands.filter(({ program }) => program === "agent-harness").map(({ args }) =>
    args[0]?.value
  );
  const runsChecks = verbs.includes("next") || verbs.includes("complete");
  if (client === "claude" && runsChecks && input.timeout === undefined) {
    return rewriteInput({ ...input, timeout: CHECKS_TIMEOUT_MS });
  }
  if (!(maySearch(script) || verbs.includes("graph")) || !awaitsNudge(guard, use)) return undefined;
  return await (await import("./nudge.ts")).beforeSearchCommand(payload, guard, commands);
}

function awaitsNudge(guard: Guard | Binding, { by, session = "" }: ToolCall): guard is Binding {
  return "dir" in guard && by !== "other" && guard.nudge.mode !== "off" && !hasFlag(guard, "nudged", session);
}

async function answerTo(
  { client }: Payload,
  guard: Guard,
  use: ToolCall,
  ruling: Ruling | undefined,
): Promise<Answer> {
  const final = ruling && client === "codex" ? forCodex(ruling) : ruling;
  const upheld = final && await uphold(guard, use, final);
  return upheld && decide(upheld);
}

function forCodex(ruling: Ruling): Ruling {
  // It takes a hook's question for a failure of the hook, and lets the call through.
  if (ruling.decision === "asked") {
    return refused({ ...ruling, next: "ask the user to do it themselves, in a terminal or an editor" });
  }
  // Its sandbox keeps a command from writing the journal.
  return { ...ruling, next: spell(ruling.next, "tool") };
}
