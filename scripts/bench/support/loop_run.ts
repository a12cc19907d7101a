// One measured run of `loop`, from an approved plan of independent tasks to the commit. The agent is a shell script.
import { delimiter, join } from "node:path";
import { z } from "zod";
import { INTEGRATION } from "../../../src/core/chain.ts";
import { entrySchema } from "../../../src/core/events.ts";
import { git } from "../../../src/exec/git/git.ts";
import { writeAtomic } from "../../../src/exec/system/files.ts";
import { writeExecutable } from "../../build/portable.ts";
import { run, scratchRepository } from "../../corpus.ts";
import { type Cost, measure } from "./measure.ts";
import { PROGRAM } from "../../tools.ts";

export interface Scenario {
  tasks: number;
  parallel?: number;
  /** Shell commands: what a role does before it replies, and the check. */
  developer?: string;
  reviewer?: string;
  check?: string;
  /** Has the developer's output read as Claude Code's events. */
  asClaude?: boolean;
}

export interface LoopCost extends Cost {
  /** From the start of the first developer to the last task's passed review. */
  taskStageMs: number;
}

const DISCOVERY = `# Discovery
## Intent & Scope
Add some files.
## Edge Cases
- None.
## Non-functionals
- None.
## Acceptance Criteria
- AC1: The files exist.`;

const GIT_SETTINGS = { "user.name": "bench", "user.email": "bench@example.com", "commit.gpgSign": "false" };

const statusSchema = z.object({ status: z.string(), spend: z.object({ calls: z.number() }) });

/** Throws unless every task passes at its first attempt, so that a run that stops early is never a fast one. */
export async function measureLoop(scenario: Scenario): Promise<LoopCost> {
  using repository = await scratchRepository((root) => fill(root, scenario));
  const { root: cwd, stateDir } = repository;
  for (const setting of Object.entries(GIT_SETTINGS)) await git(cwd, ["config", ...setting]);
  const harness = ["env", `PATH=${join(cwd, "bin")}${delimiter}${Deno.env.get("PATH")}`, PROGRAM];
  for (const args of [["queue", "add", "files"], ["loop"], ["approve", "files"]]) {
    await run([...harness, ...args], cwd);
  }

  const cost = await measure({ command: [...harness, "loop", `--parallel=${scenario.parallel ?? 1}`], cwd });

  const report = await run([...harness, "status", "files", "--json"], cwd);
  const { status, spend } = statusSchema.parse(JSON.parse(report));
  // Three drafts, a developer and a reviewer for each task, and a review of the whole.
  if (status !== "done" || spend.calls !== 4 + 2 * scenario.tasks) {
    throw new Error(`The run went astray: ${report}`);
  }
  return { ...cost, taskStageMs: taskStage(join(stateDir, "features/files/journal.jsonl")) };
}

function fill(
  root: string,
  { tasks, developer = "", reviewer = "", check = "true", asClaude }: Scenario,
): void {
  const plan = Array.from(
    { length: tasks },
    (_, n) =>
      `## Add file ${n}\n\`\`\`task\nid: t${n}\nagent: specialist-backend\n` +
      `footprint: [t${n}.txt]\nsatisfies: [AC1]\n\`\`\``,
  );
  const agent = `#!/bin/sh
cat >/dev/null
case $HARNESS_ROLE in
  interviewer) echo '${DISCOVERY}' ;;
  researcher) echo '# Context\nText files.' ;;
  planner) echo '# Plan\n${plan.join("\n")}' ;;
  developer) ${developer}
    echo "$HARNESS_TASK" >"$HARNESS_TASK.txt"
    echo '{"type": "result", "result": "Done."}' ;;
  reviewer) ${reviewer}
    echo '{"status": "pass", "findings": []}' ;;
esac
`;
  // Under this name and first on PATH, it also keeps the real Claude Code out of reach.
  writeExecutable(join(root, "bin/claude"), agent);
  const config = {
    checks: { test: check },
    roles: { default: { provider: "script" }, developer: { provider: asClaude ? "claude" : "script" } },
    providers: { script: { command: ["bin/claude"] } },
  };
  writeAtomic(join(root, "harness.config.json"), JSON.stringify(config));
}

function taskStage(journal: string): number {
  const entries = Deno.readTextFileSync(journal).trim().split("\n").map((line) =>
    entrySchema.parse(JSON.parse(line))
  );
  const first = entries.find((entry) => entry.type === "call_started" && entry.role === "developer");
  const last = entries.findLast((entry) => entry.type === "judged" && entry.task !== INTEGRATION);
  return Date.parse(last?.at ?? "") - Date.parse(first?.at ?? "");
}
