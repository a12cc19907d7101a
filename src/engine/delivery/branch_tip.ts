// Brings a feature's branch to its last commit.
import { chainFolder, recordPath } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { shellWord } from "../../core/text.ts";
import {
  advanceBranch,
  assertNothingUnfinished,
  checkoutOf,
  currentBranch,
  isAncestor,
  tipOf,
} from "../../exec/git/commit.ts";
import { git, joinNul } from "../../exec/git/git.ts";
import { mergeTrees } from "../../exec/git/merge.ts";
import { activeRoot } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";

/** The checkout in which the feature is worked has the commit's files already, so only its index has to follow. */
async function moveCheckedOutBranch(feature: Feature, dir: string, commit: string): Promise<void> {
  await assertNothingUnfinished(dir);
  const tip = await git(dir, ["rev-parse", "HEAD"]);
  const input = joinNul((await feature.snapshots.changes(tip, commit)).map(({ path }) => path));
  if (input) {
    await git(dir, ["reset", "--quiet", commit, "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
  }
  await git(dir, ["update-ref", "-m", "agent-harness", `refs/heads/${feature.branch}`, commit, tip]);
}

async function isSealed(feature: Feature, commit: string): Promise<boolean> {
  const changeset = await feature.snapshots.treeWithout(commit, feature.ownPaths);
  return feature.entries().some((entry) => entry.type === "sealed" && entry.changeset === changeset);
}

/**
 * Throws if moving the branch would lose commits, or change a checkout in which the feature is not worked.
 * Whoever chose a branch, or reopened its feature, and has it checked out expects the commits to arrive there.
 */
export async function assertMovable(feature: Feature): Promise<void> {
  const { branch, home: dir } = feature;
  const { progress } = feature.facts();
  const tip = await tipOf(dir, branch);
  if (!tip) return;
  const isKept = (commit: string): Promise<boolean> => isAncestor(dir, commit, lastCommitOf(progress).commit);
  // A crash may have left a commit of sealed work unrecorded, and the work may since have been sent back.
  if (!await isKept(tip) && !(await isSealed(feature, tip) && await isKept(`${tip}^`))) {
    throw new HarnessError("operational", `The branch ${branch} holds commits that are not this feature's`, {
      hint: `Move them aside: git branch -m ${shellWord(branch)} <new name>`,
    });
  }
  const checkout = await checkoutOf(dir, branch);
  if (!checkout || checkout === activeRoot(feature.dir) || progress.opened.branch || progress.reopened) {
    return;
  }
  throw new HarnessError("operational", `The branch ${branch} is checked out in ${checkout}`, {
    hint: "Switch that checkout to another branch",
  });
}

export async function moveBranch(feature: Feature, commit: string): Promise<void> {
  const { branch, home: dir } = feature;
  const tip = await tipOf(dir, branch);
  if (tip === commit) return;
  await assertMovable(feature);
  const checkout = activeRoot(feature.dir);
  if (checkout && await currentBranch(checkout) === branch) {
    return await moveCheckedOutBranch(feature, checkout, commit);
  }
  const { ok, stderr } = await advanceBranch(dir, branch, {
    from: tip,
    to: commit,
    reason: "agent-harness",
    // The open chain gives way to the sealed one.
    expendable: [chainFolder(feature.id), recordPath(feature.id)],
  });
  if (ok) return;
  throw new HarnessError("operational", `Cannot move the branch ${branch}. Git says: ${stderr.trim()}`, {
    hint: "Stash what is in the way, or switch that checkout to another branch",
  });
}

/** Joins what a person has committed since the feature was reopened to the work. True if there was any. */
export async function takeInHandCommits(feature: Feature): Promise<boolean> {
  const { home, snapshots, ownPaths, branch } = feature;
  const { progress } = feature.facts();
  const [last, commit] = [lastCommitOf(progress), progress.reopened && await tipOf(home, branch)];
  if (!commit || commit === last.commit || !await isAncestor(home, last.commit, commit)) return false;
  const tree = await snapshots.treeWithout(commit, ownPaths);
  const base = await snapshots.treeWithout(last.commit, ownPaths);
  const merged = await mergeTrees(snapshots, { base, ours: progress.accepted, theirs: tree }, [
    feature.id,
    branch,
  ]);
  await feature.record(
    { type: "reopened", by: currentUser(feature.project), commit, tree, onto: progress.reopened?.onto },
    { type: "rewritten", tree: merged.tree, by: "person", files: merged.conflicts },
  );
  return true;
}
