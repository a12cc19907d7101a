// The evidence that needs no agent, cheapest first: the test guard, the checks and, at the end, the proofs.
import { join } from "node:path";
import { INTEGRATION } from "../../core/chain.ts";
import type { Event, EventOf, ProofResult } from "../../core/events.ts";
import { checksOf, type Facts, plannedTasks, unfinishedTasks } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { taskProgress } from "../../core/progress.ts";
import { describeUnproven, runnableProofs } from "../../core/proofs.ts";
import { describeFailedChecks, setupFailed } from "../../core/questions.ts";
import { oneLine } from "../../core/text.ts";
import { failure } from "../../core/verdict.ts";
import { exists, listFolder, unlessMissing } from "../../system/files.ts";
import { park } from "../decisions/decisions.ts";
import type { Feature } from "../feature.ts";
import { withWork } from "../workspaces/trees.ts";
import type { Workspace } from "../workspaces/workspace.ts";
import { WorktreePool } from "../workspaces/worktree_pool.ts";
import { weakenings } from "./guard.ts";
import { prove } from "./proofs.ts";
import { type Run, runChecks } from "./run_checks.ts";

const LISTED_FINDINGS = 20;

/** Shows that the checks pass before any developer is paid to keep them passing. */
export async function checkBase(feature: Feature, workspace: Workspace, signal: AbortSignal): Promise<void> {
  const changeset = await workspace.show(feature.facts().progress.base.tree);
  if (!await setUpOrPark(feature, workspace, signal)) return;
  const run = await runChecks(feature, workspace, { changeset, log: "baseline", signal });
  feature.record({ type: "checked", changeset, passed: run.results.every(({ passed }) => passed), ...run });
}

export async function checkTask(
  feature: Feature,
  task: string,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<void> {
  const facts = feature.facts();
  const signed = signedTerms(facts);
  const { base, accepted, lastGreen } = facts.progress;
  const { work, attempts } = taskProgress(facts.progress, task);
  const changeset = await workspace.show(await withWork(feature, facts, task, accepted));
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
  const record = (events: Event[]): void =>
    void feature.update((now) => signedTerms(now) === signed ? events : []);

  const spans = [
    ...work ? [{ from: work.from, to: work.tree }] : [],
    ...task === INTEGRATION ? [{ from: base.tree, to: changeset }] : [],
  ];
  for (const span of spans) {
    const weakened = await weakenings(feature, facts, task, span);
    if (weakened.length > 0) return record(fail("guard", weakened));
  }

  // These very files may have just passed: as the last task's tree, or as a sibling's in a shared checkout.
  const known = lastGreen?.changeset === changeset &&
    lastGreen.results.every(({ passed }) => passed) &&
    checksOf(facts, task).every(({ command }) =>
      lastGreen.results.some((result) => result.command === command)
    );
  if (!known && await workspace.setUp(signal)) {
    // The work is to blame only if the set-up succeeds without it, and then fails with it again.
    await workspace.show(base.tree);
    if (!await setUpOrPark(feature, workspace, signal)) return;
    await workspace.show(changeset);
  }
  const run: Run = known
    ? { results: lastGreen.results, byproducts: [] }
    : await runChecks(feature, workspace, { changeset, task, log: task, signal });
  const failed = run.results.filter(({ name, passed }) => !passed && !mayStayRed(facts, task, name))
    .map(({ name, command, outcome }) => ({ detail: `Check "${name}" (${command}) ${outcome}` }));

  const wantsProofs = task === INTEGRATION && failed.length === 0 && runnableProofs(facts).length > 0;
  const proofs = wantsProofs ? await proveCriteria(feature, workspace, changeset, signal) : undefined;
  const unproven = (proofs ?? []).filter(({ proven }) => !proven).map((proof) => ({
    detail: describeUnproven(proof),
  }));
  const untracked = task === INTEGRATION ? await plannedButUntracked(feature, workspace, changeset) : [];
  const beside = [...new Set([...untracked, ...(workspace.held ?? []).map(({ path }) => path)])];
  const message = `In the plan and on disk, but ignored by git and so left out of the commit: ${
    oneLine(untracked.join(", "), 300)
  }`;
  record([
    ...untracked.length > 0 ? [{ type: "warned", message } as const] : [],
    {
      type: "checked",
      task,
      changeset,
      passed: failed.length + unproven.length === 0,
      ...run,
      proofs,
      beside: beside.length > 0 ? beside.slice(0, LISTED_FINDINGS) : undefined,
    },
    ...fail("checks", failed),
    ...fail("proofs", unproven),
  ]);
}

/** The footprint entries that the checks could read and no tree holds: ignored paths, and nested repositories. */
async function plannedButUntracked(
  feature: Feature,
  { dir, held = [] }: Workspace,
  changeset: string,
): Promise<string[]> {
  const hasContent = (path: string): boolean =>
    unlessMissing(() => Deno.lstatSync(path).isDirectory) ? listFolder(path).length > 0 : exists(path);
  const entries = [...new Set(plannedTasks(feature.facts()).flatMap(({ footprint }) => footprint))]
    .filter((entry) => entry !== "." && hasContent(join(dir, entry)));
  if (entries.length === 0) return [];
  const known = [...await feature.snapshots.files(changeset, entries), ...held].map(({ path }) => path);
  return entries.filter((entry) => ![...known, ...feature.ownPaths].some((path) => covers([entry], path)));
}

/** A proof also runs on the base code, which the user's own checkout cannot show. */
async function proveCriteria(
  feature: Feature,
  own: Workspace,
  changeset: string,
  signal: AbortSignal,
): Promise<ProofResult[]> {
  await using pool = own.take ? await WorktreePool.open(feature.project.repository) : undefined;
  using loan = await pool?.borrow(feature);
  const workspace = loan?.workspace ?? own;
  await workspace.show(changeset);
  // If this fails, so do the proofs, and their output says why.
  await workspace.setUp(signal);
  return await prove(feature, workspace, { changeset, base: feature.facts().progress.base.tree, signal });
}

async function setUpOrPark(feature: Feature, workspace: Workspace, signal: AbortSignal): Promise<boolean> {
  const broken = await workspace.setUp(signal);
  if (broken) await park(feature, setupFailed(feature.facts(), describeFailedChecks([broken]).join("")));
  return !broken;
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
