// Runs the approved checks on a changeset. Their exit codes are the only word on whether it works.
import { runCommand } from "../checks/run_command.ts";
import type { CheckResult, Event, EventOf } from "../core/events.ts";
import { type Check, checksOf, type Facts, unfinishedTasks } from "../core/facts.ts";
import { taskProgress } from "../core/progress.ts";
import { describeFailedChecks, setupFailed } from "../core/questions.ts";
import { oneLine } from "../core/text.ts";
import { failure } from "../core/verdict.ts";
import { park } from "./decisions.ts";
import type { Feature } from "./feature.ts";
import { processRegistry } from "./project.ts";
import { withWork } from "./trees.ts";
import type { Workspace } from "./workspace.ts";

type Run = Pick<EventOf<"checked">, "results" | "byproducts">;

/** Shows that the checks pass before any developer is paid to keep them passing. */
export async function checkBase(feature: Feature, workspace: Workspace, signal: AbortSignal): Promise<void> {
  const facts = feature.facts();
  const changeset = await workspace.show(facts.progress.base.tree);
  const broken = await workspace.setUp(signal);
  if (broken) return park(feature, setupFailed(facts, describeFailedChecks([broken]).join("")));
  const run = await runChecks(feature, facts, workspace, { changeset, log: "baseline", signal });
  feature.record({ type: "checked", changeset, passed: run.results.every(({ passed }) => passed), ...run });
}

export async function checkTask(
  feature: Feature,
  task: string,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<void> {
  const facts = feature.facts();
  const signed = signedChecks(facts);
  const changeset = await workspace.show(await withWork(feature, facts, task, facts.progress.accepted));
  const { lastGreen } = facts.progress;
  // These very files may have just passed: as the last task's tree, or as a sibling's in a shared checkout.
  const known = lastGreen?.changeset === changeset &&
    lastGreen.results.every(({ passed }) => passed);
  let broken = known ? undefined : await workspace.setUp(signal);
  if (broken) {
    // The work is to blame only if the set-up succeeds without it, and then fails with it again.
    await workspace.show(facts.progress.base.tree);
    const onBase = await workspace.setUp(signal);
    if (onBase) return park(feature, setupFailed(facts, describeFailedChecks([onBase]).join("")));
    await workspace.show(changeset);
    broken = await workspace.setUp(signal);
  }
  const run: Run = known || broken
    ? { results: broken ? [broken] : lastGreen?.results ?? [], byproducts: [] }
    : await runChecks(feature, facts, workspace, { changeset, log: task, signal });

  const failed = run.results.filter(({ name, passed }) => !passed && !mayStayRed(facts, task, name));
  const events: Event[] = [{ type: "checked", task, changeset, passed: failed.length === 0, ...run }];
  if (failed.length > 0) {
    const errors = failed.map(({ name, command, outcome }) => ({
      detail: `Check "${name}" (${command}) ${outcome}`,
    }));
    const attempt = taskProgress(facts.progress, task).attempts + 1;
    events.push({
      type: "judged",
      task,
      attempt,
      source: "checks",
      changeset,
      verdict: failure("mechanical", errors),
    });
  }
  // A pass says nothing of checks that were approved while these ran.
  feature.update((now) => signedChecks(now) === signed ? events : []);
}

/** Runs one check or set-up step. Throws if the signal ended it, since that is no result. */
export async function runCheck(
  feature: Feature,
  { name, command, timeout }: Omit<Check, "command"> & { command: string | string[] },
  { cwd, log, signal }: { cwd: string; log: string; signal: AbortSignal },
): Promise<CheckResult> {
  const { ending, exitCode, seconds, output } = await runCommand({
    command,
    cwd,
    timeout,
    signal,
    // Test runners then neither watch for changes nor write missing snapshots.
    env: { CI: Deno.env.get("CI") ?? "true" },
    processRegistry: processRegistry(feature.project),
    logFile: feature.liveLog(log),
  });
  signal.throwIfAborted();
  const passed = ending === "exited" && exitCode === 0;
  const outcome = passed
    ? "passed"
    : ending === "timeout"
    ? `timed out after ${timeout} s`
    : `exited ${exitCode}`;
  return {
    name,
    command: [command].flat().join(" "),
    passed,
    outcome,
    seconds: Number(seconds.toFixed(2)),
    output: passed ? "" : output,
  };
}

async function runChecks(
  feature: Feature,
  facts: Facts,
  workspace: Workspace,
  { changeset, log, signal }: { changeset: string; log: string; signal: AbortSignal },
): Promise<Run> {
  const results: CheckResult[] = [];
  for (const check of checksOf(facts)) {
    results.push(await runCheck(feature, check, { cwd: workspace.dir, log, signal }));
  }
  const newcomers = await workspace.newcomers();
  const changed = await feature.snapshots.changes(changeset, await workspace.snapshot(newcomers));
  if (changed.length > 0) {
    results.push({
      name: "unchanged",
      command: "the files that were checked",
      passed: false,
      outcome: `is void, since these changed while the checks ran: ${
        oneLine(changed.map((c) => c.path).join(", "), 300)
      }`,
      seconds: 0,
      output: "",
    });
  }
  return { results, byproducts: newcomers };
}

/** As this process has them, and as last approved, perhaps by one that has read a newer config. */
function signedChecks({ signature, progress }: Facts): string {
  return `${signature.checks} ${progress.approval?.signature.checks}`;
}

/** On a red base, a check that has yet to pass is tolerated while a later task could still mend it. */
function mayStayRed(facts: Facts, task: string, check: string): boolean {
  return facts.progress.stillRed.includes(check) && unfinishedTasks(facts).some(({ id }) => id !== task);
}
