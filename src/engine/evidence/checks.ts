// The approved checks pass on a clean checkout, and that checkout lacks nothing that the developer wrote.
import { basename } from "node:path";
import type { CheckResult } from "../../core/events.ts";
import { checksOf, type Facts, plannedTasks, unfinishedTasks } from "../../core/facts.ts";
import { taskProgress } from "../../core/progress.ts";
import { refusalOfTests } from "../../core/tester.ts";
import { droppedWork } from "../workspaces/leftovers.ts";
import { parkForSetup, reportsOf, withReports } from "./baseline.ts";
import type { Evidence, Objection, Trial } from "./evidence.ts";
import { type Run, runChecks } from "./run_checks.ts";

export const checks: Evidence = { source: "checks", gather };

async function gather(trial: Trial): Promise<Objection[] | "again"> {
  const { feature, facts, task, room, own } = trial;
  const { work } = taskProgress(facts.progress, task);
  const red = facts.progress.stillRed.filter((name) => mayStayRed(facts, task, name));
  const failedIn = ({ results }: Run): CheckResult[] =>
    results.filter(({ name, passed }) => !passed && !red.includes(name));
  const check = async (changeset: string): Promise<Run> =>
    await knownRun(trial, changeset) ??
      await runChecks(room, { changeset, checks: checksOf(facts, task), log: task, red });

  let run = await check(trial.changeset);
  if (failedIn(run).length > 0 && trial.changeset !== own) {
    // Either the tester's files are at fault, or the developer is shown a failure that does not quote them.
    const withTests = failedIn(run);
    run = await check(own);
    if (failedIn(run).length === 0) return refuseTests(trial, withTests);
    Object.assign(trial, { changeset: own, events: [] });
  }
  const dropped = droppedWork(feature, work, room);
  if (room.broken && run.results.includes(room.broken)) {
    // The work is to blame only if the set-up succeeds without it.
    await room.show(facts.progress.base.tree, { afresh: true });
    if (room.broken) return await parkForSetup(feature, room.broken).then(() => "again");
  }
  trial.reports = run.reports;
  Object.assign(trial.checked, { results: await withReports(feature, run), byproducts: run.byproducts });
  return [
    ...dropped,
    ...failedIn(run).map(({ name, command, outcome }) => ({
      detail: `Check "${name}" (${command}) ${outcome}`,
    })),
  ];
}

/** These very files may have just passed: as the last task's tree, or as a sibling's in a shared checkout. */
async function knownRun({ feature, facts, task }: Trial, changeset: string): Promise<Run | undefined> {
  const { lastGreen } = facts.progress;
  if (
    lastGreen?.changeset !== changeset || !lastGreen.room ||
    taskProgress(facts.progress, task).work?.leftovers
  ) return;
  const { results } = lastGreen;
  const isWhole = results.every(({ passed }) => passed) &&
    checksOf(facts, task).every(({ command }) => results.some((result) => result.command === command));
  return isWhole ? { results, byproducts: [], reports: await reportsOf(feature, results) } : undefined;
}

/** Only the lines that name its files go back to the tester, since the rest may show the developer's code. */
function refuseTests(trial: Trial, failed: CheckResult[]): "again" {
  const { tester } = trial.facts.progress;
  const files = tester.written?.files.map(({ path }) => path) ?? [];
  const stems = files.map((path) => basename(path).replace(/\..*/, ""));
  const reason = failed.map(({ name, outcome, output }) => {
    const lines = output.split("\n").filter((_, n, all) =>
      all.slice(Math.max(0, n - 2), n + 1).some((line) => stems.some((stem) => line.includes(stem)))
    );
    return [`With these files, the check "${name}" ${outcome}`, ...lines.slice(0, 30)].join("\n");
  }).join("\n");
  trial.events = [refusalOfTests(tester, files, reason)];
  return "again";
}

/** On a red base, a check that has yet to pass is tolerated while a later task could still mend it. */
function mayStayRed(facts: Facts, task: string, check: string): boolean {
  const isOwn = plannedTasks(facts).some(({ id, checks }) => id === task && Object.hasOwn(checks, check));
  return !isOwn && facts.progress.stillRed.includes(check) &&
    unfinishedTasks(facts).some(({ id }) => id !== task);
}
