// Gives an agent's Claude Code process the gates that `/feature` has, whether or not `init` was run.
import { join } from "node:path";
import type { AgentStep } from "../core/next_step.ts";
import { writerFor } from "../core/writer.ts";
import type { Feature } from "../pipeline/feature.ts";
import type { Guard } from "../pipeline/in_place/binding.ts";
import { remove, writeAtomic } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import { selfCommand } from "../system/self.ts";

export interface CallGuard extends Disposable {
  /** Claude Code's `hooks` setting. */
  hooks: Record<string, unknown>;
}

export function guardCall(feature: Feature, call: string, step: AgentStep, workspace: string): CallGuard {
  const writer = step.kind === "implement" ? writerFor(feature.facts(), step.task) : { task: step.task };
  const guard: Guard = {
    v: 1,
    feature: feature.id,
    root: realPath(workspace),
    home: feature.project.repository.root,
    stateDir: feature.project.repository.stateDir,
    calls: [{ call, step, ...writer }],
  };
  const path = join(feature.dir, "guards", `${call}.json`);
  writeAtomic(path, JSON.stringify(guard));
  const [command, ...args] = [...selfCommand(), "hook", "pre-tool-use", "--guard", path];
  // With `args` there is no shell to quote for. Without `onFailure`, a hook that cannot start lets the call through.
  const hook = { type: "command", command, args, onFailure: "block" };
  return {
    hooks: { PreToolUse: [{ matcher: "Bash|Edit|Write|MultiEdit|NotebookEdit", hooks: [hook] }] },
    [Symbol.dispose]: () => remove(path),
  };
}
