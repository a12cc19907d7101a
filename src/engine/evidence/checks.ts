// The evidence that needs no agent, cheapest first: the test guard, the checks and, at the end, the proofs.
import { INTEGRATION } from "../../core/chain.ts";
import { describeFailedChecks } from "../../core/check_results.ts";
import type { CheckResult, Event, EventOf } from "../../core/events.ts";
import {
  checksOf,
  type Facts,
  isApproved,
  plannedTasks,
  projectChecks,
  unfinishedTasks,
} from "../../core/facts.ts";
import { taskProgress } from "../../core/progress.ts";
import { describeUnproven, runnableProofs } from "../../core/proofs.ts";
import { setupFailed } from "../../core/stages/baseline.ts";
import { failure } from "../../core/verdict.ts";
import { assertIdentity } from "../../exec/git/commit.ts";
import { explainRefusals } from "../../exec/sandbox/refusals.ts";
import type { Feature } from "../feature/feature.ts";
import { runnerOf } from "../feature/project.ts";
import { park } from "../park.ts";
import { droppedWork } from "../workspaces/leftovers.ts";
import type { ClonePool, Workspaces } from "../workspaces/pool.ts";
import { withWork } from "../workspaces/trees.ts";
import { weakenings } from "./guard.ts";
import { localPaths } from "./local_paths.ts";
import { prove } from "./proofs.ts";
import { type Run, runChecks } from "./run_checks.ts";
import { secretsIn } from "./secrets.ts";

const LISTED_FINDINGS = 20;

/** Shows that a run can work before any agent is paid: git can commit, and the set-up and the checks pass. */
export async function checkBase(feature: Feature, clones: ClonePool, signal: AbortSignal): Promise<void> {
  await assertIdentity(feature.project.repository.root);
  const facts = feature.facts();
  const { tree: changeset, red } = facts.progress.base;
  // A plan's own checks are shell commands, which do not run until it is approved.
  const checks = isApproved(facts) ? checksOf(facts) : projectChecks(facts);
  using room = clones.borrow(feature, { signal });
  const run = await runChecks(room, {
    changeset,
    checks,
    log: "baseline",
    red: red ? checks.map(({ name }) => name) : [],
  });
  if (room.broken) return await parkForSetup(feature, room.broken);
  const results = run.results.map((result) => withRefusals(feature, result));
  const passed = results.every(({ passed }) => passed);
  await feature.record({ type: "checked", changeset, passed, ...run, results, ...await roomOf(feature) });
}

/** In a checkout the tasks of one wave share their files, so they are checked together. */
export async function checkTask(
  feature: Feature,
  task: string,
  { clones, checkout, signal }: Workspaces,
): Promise<void> {
  const facts = feature.facts();
  const signed = signedTerms(facts);
  const { base, accepted, lastGreen, stillRed } = facts.progress;
  const { work, attempts } = taskProgress(facts.progress, task);
  const changeset = await (checkout?.snapshot() ?? withWork(feature, facts, task, accepted));
  const fail = (
    source: EventOf<"judged">["source"],
    errors: { file?: string; detail: string }[],
  ): Event[] => {
    const verdict = failure("mechanical", errors.slice(0, LISTED_FINDINGS));
    return errors.length > 0
      ? [{ type: "judged", task, attempt: attempts + 1, source, changeset, verdict }]
      : [];
  };
  // A pass says nothing of terms that were approved while this ran.
  const record = async (events: Event[]): Promise<void> =>
    void await feature.update((now) => signedTerms(now) === signed ? events : []);

  const spans = [
    ...work ? [{ from: work.from, to: work.tree }] : [],
    ...task === INTEGRATION ? [{ from: base.tree, to: changeset }] : [],
  ];
  for (const span of spans) {
    const objections = await Promise.all([
      weakenings(feature, facts, task, span),
      secretsIn(feature, span),
      localPaths(feature, span),
    ]);
    if (objections.flat().length > 0) return await record(fail("guard", objections.flat()));
  }

  const checks = checksOf(facts, task);
  // These very files may have just passed: as the last task's tree, or as a sibling's in a shared checkout.
  const known = lastGreen?.changeset === changeset && lastGreen.room && !work?.leftovers &&
    lastGreen.results.every(({ passed }) => passed) &&
    checks.every(({ command }) => lastGreen.results.some((result) => result.command === command));
  using room = clones.borrow(feature, { signal });
  const red = stillRed.filter((name) => mayStayRed(facts, task, name));
  const run: Run = known
    ? { results: lastGreen.results, byproducts: [] }
    : await runChecks(room, { changeset, checks, log: task, red });
  const dropped = droppedWork(feature, work, room);
  if (!known && room.broken) {
    // The work is to blame only if the set-up succeeds without it.
    await room.show(base.tree, { afresh: true });
    if (room.broken) return await parkForSetup(feature, room.broken);
  }

  const failed = run.results.filter(({ name, passed }) => !passed && !red.includes(name))
    .map(({ name, command, outcome }) => ({ detail: `Check "${name}" (${command}) ${outcome}` }));
  const faults = [...dropped, ...failed];
  const wantsProofs = task === INTEGRATION && faults.length === 0 && runnableProofs(facts).length > 0;
  const proofs = wantsProofs ? await prove(room, { changeset, base: base.tree }) : undefined;
  const unproven = (proofs ?? []).filter(({ proven }) => !proven).map((proof) => ({
    detail: describeUnproven(proof),
  }));
  const passed = faults.length + unproven.length === 0;
  await record([
    { type: "checked", task, changeset, passed, ...run, proofs, ...await roomOf(feature) },
    ...fail("checks", faults),
    ...fail("proofs", unproven),
  ]);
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

async function roomOf({ project }: Feature): Promise<Pick<EventOf<"checked">, "room">> {
  const confinement = await runnerOf(project).confinement();
  return {
    room: confinement.confined ? { confined: true } : { confined: false, reason: confinement.reason },
  };
}

/** As this process has them, and as last approved, perhaps by one that has read a newer config. */
function signedTerms({ signature, progress: { approval } }: Facts): string {
  return [signature.checks, signature.plan, approval?.signature.checks, approval?.signature.plan].join();
}

/** On a red base, a check that has yet to pass is tolerated while a later task could still mend it. */
function mayStayRed(facts: Facts, task: string, check: string): boolean {
  const isOwn = plannedTasks(facts).some(({ id, checks }) => id === task && Object.hasOwn(checks, check));
  return !isOwn && facts.progress.stillRed.includes(check) &&
    unfinishedTasks(facts).some(({ id }) => id !== task);
}
