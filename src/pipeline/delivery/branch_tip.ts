// Commits on top of a feature's last commit, and brings its branch along.
import { chainFolder } from "../../core/chain.ts";
import { DEFAULT_CHECK_TIMEOUT } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { shellWord } from "../../core/text.ts";
import {
  advanceBranch,
  assertNothingUnfinished,
  checkoutOf,
  commitPaths,
  type CommitResult,
  isAncestor,
  tipOf,
} from "../../git/commit.ts";
import { git, joinNul } from "../../git/git.ts";
import type { Feature } from "../feature.ts";
import { createRunner } from "../../exec/runner.ts";

interface Contents {
  paths: string[];
  message(recentSubjects: string[]): string;
}

export async function commitOnTop(
  feature: Feature,
  dir: string,
  { paths, message }: Contents,
  signal: AbortSignal,
): Promise<CommitResult> {
  await assertNothingUnfinished(dir);
  const { base, taskCommits: { made } } = feature.facts().progress;
  const last = made.at(-1)?.commit;
  // A worktree of ours is kept at the base, so that agents see the whole change as a diff.
  if (last && await git(dir, ["rev-parse", "HEAD"]) === base.commit) {
    await git(dir, ["reset", "--quiet", "--soft", last]);
  }
  const subjects = await git(dir, ["log", "-20", "--no-merges", "--no-show-signature", "--format=%s"]);
  return await commitPaths({
    cwd: dir,
    hooksFrom: feature.home,
    paths,
    message: message(subjects.split("\n")),
    timeout: DEFAULT_CHECK_TIMEOUT,
    runner: createRunner(feature.project),
    policy: { kind: "user" },
    logFile: feature.liveLog("commit"),
    signal,
  });
}

/** A commit is made from an index of its own, so the real one has yet to hear of these paths. */
export async function refreshIndex(dir: string, paths: string[]): Promise<void> {
  await git(dir, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], {
    input: joinNul(paths),
  });
}

/**
 * Throws if moving the branch would lose commits, or change a checkout other than `dir` unasked.
 * Whoever chose a branch and has it checked out expects the commits to arrive there.
 */
export async function assertMovable(feature: Feature, dir: string): Promise<void> {
  const { branch } = feature;
  const { progress } = feature.facts();
  const tip = await tipOf(dir, branch);
  if (!tip) return;
  if (!await isAncestor(dir, tip, lastCommitOf(progress).commit)) {
    throw new HarnessError("operational", `The branch ${branch} holds commits that are not this feature's`, {
      hint: `Move them aside: git branch -m ${shellWord(branch)} <new name>`,
    });
  }
  const checkout = await checkoutOf(dir, branch);
  if (!checkout || checkout === dir || progress.opened.branch) return;
  throw new HarnessError("operational", `The branch ${branch} is checked out in ${checkout}`, {
    hint: "Switch that checkout to another branch",
  });
}

export async function moveBranch(feature: Feature, dir: string, commit: string): Promise<void> {
  const { branch } = feature;
  const tip = await tipOf(dir, branch);
  if (tip === commit) return;
  await assertMovable(feature, dir);
  const { ok, stderr } = await advanceBranch(dir, branch, {
    from: tip,
    to: commit,
    reason: "agent-harness",
    // The open chain gives way to the sealed one.
    expendable: chainFolder(feature.id),
  });
  if (ok) return;
  throw new HarnessError("operational", `Cannot move the branch ${branch}. Git says: ${stderr.trim()}`, {
    hint: "Stash what is in the way, or switch that checkout to another branch",
  });
}
