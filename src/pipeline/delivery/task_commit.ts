// Commits one task that has passed. These commits are steps on the way: the last one carries the evidence.
import { join } from "node:path";
import { CHANGESET_TRAILER, taskCommitMessage } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { oneLine } from "../../core/text.ts";
import { checkoutOf, type CommitResult, isAncestor, tipOf } from "../../git/commit.ts";
import { git } from "../../git/git.ts";
import { awaitLock } from "../../system/lock.ts";
import type { Feature } from "../feature.ts";
import type { Workspace } from "../workspaces/workspace.ts";
import { commitOnTop, moveBranch, refreshIndex } from "./branch_tip.ts";

/** With no commit, the task's work goes into the next one. */
type Result = { commit: string; reason?: undefined } | { commit: null; reason: string };

export async function commitTask(feature: Feature, workspace: Workspace, signal: AbortSignal): Promise<void> {
  // The next task's commit is due as soon as this one is on record, which is before the branch has moved.
  using _turn = await awaitLock(join(feature.dir, "commit.lock"));
  const [owed] = feature.facts().progress.taskCommits.owed;
  if (!owed) return;
  feature.record({
    type: "task_committed",
    task: owed.task,
    ...await attempt(feature, workspace, owed, signal),
  });
  await catchUp(feature, workspace.dir);
}

/** Mends what a crash can leave: a task's commit that the journal has not heard of, or one that the branch has not. */
export async function reconcileTaskCommits(feature: Feature): Promise<void> {
  const { home, branch } = feature;
  const { progress } = feature.facts();
  if (!progress.opened.commit_per_task || progress.closed) return;
  const [owed] = progress.taskCommits.owed;
  const tip = await tipOf(home, branch);
  if (owed && tip) {
    const format = `--format=%P %(trailers:key=${CHANGESET_TRAILER},valueonly)`;
    const found = await git(home, ["log", "-1", "--no-show-signature", format, tip, "--"]);
    const paths = await pathsUpTo(feature, owed.tree);
    const isOurs = found.trim() === `${lastCommitOf(progress).commit} ${owed.tree}`;
    if (isOurs && (await pathsBeyond(feature, tip, paths)).length === 0) {
      const checkout = await checkoutOf(home, branch);
      if (checkout) await refreshIndex(checkout, paths);
      feature.record({ type: "task_committed", task: owed.task, commit: tip });
    }
  }
  if (!tip || await isAncestor(home, tip, lastCommitOf(progress).commit)) await catchUp(feature, home);
}

async function attempt(
  feature: Feature,
  workspace: Workspace,
  { task, tree }: { task: string; tree: string },
  signal: AbortSignal,
): Promise<Result> {
  const { dir } = workspace;
  const paths = await pathsUpTo(feature, tree);
  if (paths.length === 0) return { commit: null, reason: "it changed nothing" };
  const differs = async (files: string): Promise<boolean> =>
    (await feature.snapshots.changes(tree, files)).some(({ path }) => paths.includes(path));
  if (await differs(await workspace.show(tree))) {
    return { commit: null, reason: "its files have been edited since its review" };
  }
  // A hook may need the project's tools. If they cannot be had, its own failure says so.
  await workspace.setUp(signal);

  const message = (subjects: string[]): string => taskCommitMessage(feature.facts(), task, tree, subjects);
  const commit = (): Promise<CommitResult> => commitOnTop(feature, dir, { paths, message }, signal);
  let result = await commit();
  // Hooks that tidy files fail once they have.
  if (!result.commit && await differs(await workspace.snapshot(await workspace.newcomers()))) {
    result = await commit();
  }
  if (result.commit === undefined) {
    return { commit: null, reason: `the repository's commit hook refused it: ${result.hookOutput}` };
  }
  const foreign = await pathsBeyond(feature, result.commit, paths);
  if (foreign.length > 0) {
    await git(dir, ["reset", "--quiet", "--soft", `${result.commit}^`]);
    return { commit: null, reason: `the repository's commit hook added ${oneLine(foreign.join(", "), 300)}` };
  }
  await refreshIndex(dir, paths);
  return { commit: result.commit };
}

/** A branch that cannot move is no reason to stop the tasks. The last commit tries again, and insists. */
async function catchUp(feature: Feature, dir: string): Promise<void> {
  const last = feature.facts().progress.taskCommits.made.at(-1);
  try {
    if (last) await moveBranch(feature, dir, last.commit);
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    feature.record({ type: "warned", message: error.message });
  }
}

async function pathsUpTo(feature: Feature, tree: string): Promise<string[]> {
  const last = lastCommitOf(feature.facts().progress);
  return (await feature.snapshots.changes(last.tree, tree)).map(({ path }) => path);
}

async function pathsBeyond({ snapshots }: Feature, commit: string, paths: string[]): Promise<string[]> {
  const own = new Set(paths);
  return (await snapshots.changes(`${commit}^`, commit)).map(({ path }) => path).filter((path) =>
    !own.has(path)
  );
}
