// Steers a session's first broad search to the code graph.
import { resolve } from "node:path";
import type { Binding } from "../../engine/feature/binding.ts";
import { findRepository } from "../../exec/git/repository.ts";
import type { ShellCommand } from "../../exec/shell/commands.ts";
import { exists } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import { type Answer, decide, tellModel } from "./answers.ts";
import { type Payload, textOf } from "./payload.ts";
import { raiseFlag, refused } from "../../engine/harness/hooks.ts";

const ANSWER_BUDGET = 800;

export async function beforeSearchTool(payload: Payload, binding: Binding): Promise<Answer> {
  const { tool, input, cwd } = payload;
  const pattern = textOf(input.pattern) ?? "";
  const place = realPath(resolve(cwd, textOf(input.path) ?? "."));
  const [, folder] = /^(?:\.\/)?([^*?{[/]+)\//.exec(pattern) ?? [];
  const isNarrow = tool === "Glob"
    ? folder !== undefined && exists(resolve(place, folder)) || !pattern.includes("*")
    : textOf(input.glob)?.includes("*") === false;
  if (isNarrow || place !== binding.root) return undefined;
  return await nudge(payload, binding, tool === "Glob" ? undefined : pattern);
}

export async function beforeSearchCommand(
  payload: Payload,
  binding: Binding,
  commands: ShellCommand[],
): Promise<Answer> {
  if (commands.some(({ program, args }) => program === "agent-harness" && args[0]?.value === "graph")) {
    return void raiseFlag(binding, "nudged", payload.session);
  }
  const { broadSearch } = await import("../../exec/shell/effects.ts");
  const [pattern] = commands.flatMap((command) => broadSearch(command, binding.root) ?? []);
  return pattern === undefined ? undefined : await nudge(payload, binding, pattern);
}

/** The graph's answer comes with the nudge, since the roles that only read have no shell to ask it from. */
async function nudge({ session }: Payload, binding: Binding, pattern: string | undefined): Promise<Answer> {
  if (!raiseFlag(binding, "nudged", session)) return undefined;
  const { mode, auto_init } = binding.nudge;
  const found = auto_init ? await askGraph(binding.root, pattern) : undefined;
  // A search for something that the graph does not know is best left to run.
  if (found === "") return undefined;
  const evidence = "The code graph answers a search of the whole repository in fewer tokens";
  const next =
    'agent-harness graph query "<words>". If you need the search itself, run it again: this is said once' +
    (found ? `.\n\nThe graph has this:\n${found}` : "");
  return mode === "block"
    ? decide(refused({ rule: "retrieval", evidence, next }))
    : tellModel("PreToolUse", `agent-harness: ${evidence}: ${next}`);
}

async function askGraph(root: string, pattern: string | undefined): Promise<string> {
  const { openGraph } = await import("../../tools/graph/graph.ts");
  const graph = await openGraph(await findRepository(root));
  const budget = { budget: ANSWER_BUDGET };
  if (graph.files.size === 0) return "";
  return pattern === undefined ? graph.map(budget) : graph.query(pattern.replace(/\\./g, " "), budget);
}
