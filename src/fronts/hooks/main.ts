// `agent-harness hook <event> [--templates VERSION] [--client NAME] [--guard FILE]`: a payload in, JSON out.
import { notice, printJsonLine } from "../../exec/system/output.ts";
import { messageOf } from "../../core/error.ts";
import type { Binding, Guard } from "../../engine/feature/binding.ts";
import { VERSION } from "../../exec/system/self.ts";
import { type Answer, tellPerson } from "./answers.ts";
import { EDITING_TOOLS, parsePayload, type Payload } from "./payload.ts";
import { preToolUse, undecided } from "./pre_tool_use.ts";
import { markedBinding, raiseFlag } from "../../engine/harness/hooks.ts";

/** After an edit, the payload holds the whole file. */
const MAX_PAYLOAD_LENGTH = 50_000_000;

/** Serves one event and returns the exit code. */
export async function runHook(args: string[]): Promise<number> {
  if (args[0] === "pre-commit") return await (await import("./pre_commit.ts")).preCommit();
  const option = (name: string): string | undefined =>
    args.includes(name) ? args[args.indexOf(name) + 1] : undefined;
  const [templates, guardFile] = [option("--templates"), option("--guard")];
  let payload: Payload | undefined;
  let answer: Answer;
  try {
    payload = parsePayload(readInput(), option("--client"));
    // `doctor` sends this through an installed line, to prove that the line reaches the program.
    if (payload.event === "Ping") answer = { pong: VERSION };
    else if (templates && await isTooOldFor(templates)) {
      answer = tellPerson(
        `agent-harness ${VERSION} is older than this repository's hooks (${templates}), so its gates are off. Upgrade it.`,
      );
    } else if (guardFile) {
      answer = await preToolUse(payload, JSON.parse(Deno.readTextFileSync(guardFile)) as Guard);
    } else answer = await serve(payload, markedBinding(payload.root));
  } catch (error) {
    const message = `agent-harness: the ${args[0]} hook failed: ${messageOf(error)}`;
    notice(message);
    const isGate = args[0] === "pre-tool-use";
    answer = isGate && undecided(payload, error, { isLoop: guardFile !== undefined }) || tellPerson(message);
  }
  if (answer) printJsonLine(answer);
  return 0;
}

async function serve(payload: Payload, binding: Binding | undefined): Promise<Answer> {
  if (binding) raiseFlag(binding, "heard", payload.session);
  const { event, tool } = payload;
  if (event === "Stop") return await (await import("./stop.ts")).stop(payload, binding);
  if (event === "PostToolUse" && EDITING_TOOLS.includes(tool)) {
    return await (await import("./rules.ts")).afterEdit(payload);
  }
  if (!binding) return undefined;
  switch (event) {
    case "PreToolUse":
      return await preToolUse(payload, binding);
    case "PostToolUse":
    case "PostToolUseFailure":
      return await (await import("./subagents.ts")).afterDispatch(payload, binding);
    case "SubagentStop":
      return await (await import("./subagents.ts")).subagentStop(payload, binding);
    case "SessionStart":
      return await (await import("./session.ts")).sessionStart(payload, binding);
    case "PreCompact":
      return await (await import("./session.ts")).preCompact(payload);
  }
}

/** Without web streams, which take longer to load than all the rest of an ordinary call. */
function readInput(): string {
  if (Deno.stdin.isTerminal()) throw new Error("It expects the client's JSON payload on stdin");
  const [buffer, decoder] = [new Uint8Array(65_536), new TextDecoder()];
  let text = "";
  for (let size; (size = Deno.stdin.readSync(buffer)) !== null;) {
    text += decoder.decode(buffer.subarray(0, size), { stream: true });
    if (text.length > MAX_PAYLOAD_LENGTH) throw new Error("The payload is over the limit of 50 MB");
  }
  return text;
}

async function isTooOldFor(templates: string): Promise<boolean> {
  return templates !== VERSION && (await import("../../tools/install/compat.ts")).isAhead(templates);
}
