// Tries the base, before any agent is paid.
import { describeFailedChecks } from "../../core/check_results.ts";
import type { CheckResult, EventOf } from "../../core/events.ts";
import { checksOf, isApproved, projectChecks } from "../../core/facts.ts";
import { setupFailed } from "../../core/stages/baseline.ts";
import { assertIdentity } from "../../exec/git/commit.ts";
import { explainRefusals } from "../../exec/sandbox/refusals.ts";
import type { Feature } from "../feature/feature.ts";
import { runnerOf } from "../feature/project.ts";
import { park } from "../park.ts";
import { onceForBase } from "../workspaces/passed_bases.ts";
import type { ClonePool } from "../workspaces/pool.ts";
import { type Run, runChecks } from "./run_checks.ts";

/** Shows that a run can work before any agent is paid: git can commit, and the set-up and the checks pass. */
export async function checkBase(feature: Feature, clones: ClonePool, signal: AbortSignal): Promise<void> {
  await assertIdentity(feature.project.repository.root);
  const facts = feature.facts();
  const { tree: changeset, red } = facts.progress.base;
  // A plan's own checks are shell commands, which do not run until it is approved.
  const checks = isApproved(facts) ? checksOf(facts) : projectChecks(facts);
  using room = clones.borrow(feature, { signal });
  const run = await onceForBase(feature, checks, () =>
    runChecks(room, {
      changeset,
      checks,
      log: "baseline",
      red: red ? checks.map(({ name }) => name) : [],
    }));
  if (room.broken) return await parkForSetup(feature, room.broken);
  const results = (await withReports(feature, run)).map((result) => withRefusals(feature, result));
  // A project may start with no tests, so long as the change brings the first.
  const passed = results.every(({ passed, tests }) => passed || tests?.ran === 0);
  if (!passed && !red) room.forgetSetup();
  await feature.record({
    type: "checked",
    changeset,
    passed,
    results,
    byproducts: run.byproducts,
    ...await roomOf(feature),
  });
}

export function parkForSetup(feature: Feature, broken: CheckResult): Promise<void> {
  return park(
    feature,
    setupFailed(feature.facts(), describeFailedChecks([withRefusals(feature, broken)]).join("")),
  );
}

function withRefusals({ home }: Feature, result: CheckResult): CheckResult {
  return { ...result, output: [result.output, ...explainRefusals(result.output, home)].join("\n") };
}

export async function roomOf({ project }: Feature): Promise<Pick<EventOf<"checked">, "room">> {
  const confinement = await runnerOf(project).confinement();
  return {
    room: confinement.confined ? { confined: true } : { confined: false, reason: confinement.reason },
  };
}

/** With each report kept as a blob, since a long one would weigh down the journal. */
export function withReports({ project, id }: Feature, { results, reports }: Run): Promise<CheckResult[]> {
  return Promise.all(results.map(async (result) => {
    const tests = reports.get(result.name)?.map(({ name, file, status }) => ({ name, file, status }));
    return tests && result.tests
      ? {
        ...result,
        tests: { ...result.tests, report: await project.store.putBlob(id, JSON.stringify(tests)) },
      }
      : result;
  }));
}

export async function reportsOf(
  { project, id }: Feature,
  results: CheckResult[] = [],
): Promise<Run["reports"]> {
  const reports: Run["reports"] = new Map();
  for (const { name, tests } of results) {
    const text = tests?.report && await project.store.getBlob(id, tests.report);
    if (text) reports.set(name, JSON.parse(text));
  }
  return reports;
}
