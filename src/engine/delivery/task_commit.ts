// Commits one task that has passed. These commits are steps on the way: the last one carries the evidence.
import { join } from "node:path";
import { taskCommitMessage } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { oneLine } from "../../core/text.ts";
import { isAncestor, pin, tipOf } from "../../exec/git/commit.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import type { Feature } from "../feature/feature.ts";
import type { Workspaces } from "../workspaces/pool.ts";
import { moveBranch } from "./branch_tip.ts";
import { type Draft, runCommitHooks } from "./commit_hooks.ts";
import { committable } from "../feature/committable.ts";
import { makeCommit, recentSubjects } from "./make_commit.ts";

/** With no commit, the task's work goes into the next one. */
type Result = { commit: string; reason?: undefined } | { commit: null; reason: string };

export async function commitTask(feature: Feature, workspaces: Workspaces): Promise<void> {
  // The next task's commit is due as soon as this one is on record, which is before the branch has moved.
  using _turn = await awaitLock(join(feature.dir, "commit.lock"));
  const [owed] = feature.facts().progress.taskCommits.owed;
  if (!owed) return;
  await feature.record({
    type: "task_committed",
    task: owed.task,
    ...await attempt(feature, owed, workspaces),
  });
  await catchUp(feature);
}

/** A crash can come between a task's commit going on record and its reaching the branch. */
export async function reconcileTaskCommits(feature: Feature): Promise<void> {
  const { home, branch } = feature;
  const { progress } = feature.facts();
  if (!progress.opened.commit_per_task || progress.closed) return;
  const tip = await tipOf(home, branch);
  if (!tip || await isAncestor(home, tip, lastCommitOf(progress).commit)) await catchUp(feature);
}

async function attempt(
  feature: Feature,
  { task, tree }: { task: string; tree: string },
  workspaces: Workspaces,
): Promise<Result> {
  const { id, home, snapshots } = feature;
  const last = lastCommitOf(feature.facts().progress);
  const changes = await snapshots.changes(last.tree, tree);
  if (changes.length === 0) return { commit: null, reason: "it changed nothing" };

  const draft: Draft = {
    tree: await snapshots.overlay(last.commit, changes),
    parents: [last.commit],
    message: taskCommitMessage(
      (await committable(feature)).facts,
      task,
      tree,
      await recentSubjects(home, last.commit),
    ),
  };
  const hooked = await runCommitHooks(feature, draft, workspaces);
  if (hooked.refusal !== undefined) {
    return { commit: null, reason: `the repository's commit hook refused it: ${hooked.refusal}` };
  }
  const own = new Set(changes.map(({ path }) => path));
  const foreign = (await snapshots.changes(draft.tree, hooked.tree)).map(({ path }) => path).filter((path) =>
    !own.has(path)
  );
  if (foreign.length > 0) {
    return { commit: null, reason: `the repository's commit hook added ${oneLine(foreign.join(", "), 300)}` };
  }
  const commit = await makeCommit(feature, hooked, workspaces.signal);
  await pin(home, id, commit);
  return { commit };
}

/** A branch that cannot move is no reason to stop the tasks. The last commit tries again, and insists. */
async function catchUp(feature: Feature): Promise<void> {
  const last = feature.facts().progress.taskCommits.made.at(-1);
  try {
    if (last) await moveBranch(feature, last.commit);
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    await feature.record({ type: "warned", message: error.message });
  }
}
