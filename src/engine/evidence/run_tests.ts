// Runs a check, or some of its tests, on the tree that a clean room shows, and reads the runner's own report.
import type { Check } from "../../core/facts.ts";
import { scratchFolder } from "../../exec/git/scratch.ts";
import type { CommandResult } from "../../exec/run_command.ts";
import { planTestRun } from "../../exec/test_runners/plan_test_run.ts";
import type { Selection, TestResult } from "../../exec/test_runners/test_runner.ts";
import type { Clone } from "../workspaces/clone.ts";
import { runProjectCommand } from "../workspaces/run_check.ts";

export interface TestRun extends CommandResult {
  /** Undefined with no report, when the exit code decides. */
  tests: TestResult[] | undefined;
  narrowed: boolean;
  /** With `keepGoing`: every step ran, and nothing but tests failed. */
  failsByTestsAlone: boolean;
}

export interface TestRunOptions {
  log: string;
  select?: Selection;
  /** Runs the steps that follow a runner that fails. */
  keepGoing?: boolean;
  env?: Record<string, string>;
  readable?: string[];
}

export async function runTests(
  room: Clone,
  check: Check,
  { log, select, keepGoing, env, readable }: TestRunOptions,
): Promise<TestRun> {
  const { owner, dir, use: { signal } } = room;
  // Not in a temporary folder, where a developer in another sandbox could read the tester's results.
  using scratch = scratchFolder(owner.project.repository);
  const reports = scratch.dir;
  const plan = planTestRun(check.command, { dir, reports, select, keepGoing });
  const result = await runProjectCommand(owner, { ...check, command: plan.command }, {
    cwd: dir,
    policy: { kind: "check", workspace: dir, readable, writable: [reports] },
    env: { ...room.env, ...plan.env, ...env },
    log,
    signal,
  });
  const failed = result.ending === "exited" && result.exitCode === 0 ? plan.failedRunners(result.text) : [];
  return {
    ...result,
    ...failed.length > 0 && { exitCode: 1 },
    failsByTestsAlone: failed.length > 0 && failed.every((tests) => tests.some(hasFailed)),
    tests: result.ending === "exited" ? plan.read(result.text) : undefined,
    narrowed: plan.narrowed,
  };
}

export function idOf({ file, name }: TestResult): string {
  return file ? `${file}: ${name}` : name;
}

export function hasFailed({ status }: TestResult): boolean {
  return status === "failed" || status === "broken";
}
