// Keeps a checkout on its feature's branch, and that branch at the last commit that the harness knows.
import { breakerTripped } from "../../core/asks/breaker.ts";
import { tripsOf } from "../../core/breaker.ts";
import { HarnessError } from "../../core/error.ts";
import { hint, RUN } from "../../core/hint.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { currentBranch, isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { reconcileTaskCommits } from "../delivery/task_commit.ts";
import type { Binding } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { park } from "../park.ts";

/** The branch that is checked out, or else the commit. */
export async function headOf(root: string): Promise<string> {
  return await currentBranch(root) || await git(root, ["rev-parse", "HEAD"]);
}

/** Git refuses a switch that would lose an uncommitted edit. */
export async function enterBranch(feature: Feature, root: string): Promise<void> {
  const { branch } = feature;
  const { commit } = feature.facts().progress.base;
  const target = await tipOf(root, branch) ? [branch] : ["--no-track", "--create", branch, commit];
  await git(root, ["switch", "--quiet", ...target], { uninterrupted: true });
}

/** Goes back to `head`, if it is still there, and deletes the branch unless it holds a commit or was there before. */
export async function leaveBranch(
  feature: Feature,
  root: string,
  { head, hadBranch }: Binding["before"],
): Promise<void> {
  const { branch } = feature;
  const { progress, progress: { base } } = feature.facts();
  const tip = await tipOf(root, branch);
  if (tip !== lastCommitOf(progress).commit || head === branch) return;
  if (await headOf(root) === branch) {
    await askGit(root, ["switch", "--quiet", ...await tipOf(root, head) ? [] : ["--detach"], head], {
      uninterrupted: true,
    });
  }
  if (tip === base.commit && !hadBranch) await askGit(root, ["branch", "--quiet", "-D", branch]);
}

/** Follows a base that `requeue` has moved, and trips the breaker on a commit that went round the gate. */
export async function followBranch(feature: Feature, root: string): Promise<void> {
  const { branch } = feature;
  await reconcileTaskCommits(feature);
  const [head, tip] = await Promise.all([headOf(root), tipOf(root, branch)]);
  if (head !== branch || !tip) {
    throw new HarnessError("refusal", `Feature ${feature.id} is active here, but ${head} is checked out`, {
      hint: hint`Go back with: ${RUN.use(feature.id)}; or a person runs: agent-harness clear`,
    });
  }
  const { progress, progress: { sinceResume } } = feature.facts();
  const { commit } = lastCommitOf(progress);
  if (tip === commit) return;
  if (await isAncestor(root, tip, commit)) {
    await git(root, ["merge", "--quiet", "--ff-only", commit], { uninterrupted: true });
  } else if (sinceResume.bypass?.commit !== tip) {
    const facts = await feature.record({ type: "bypassed", commit: tip });
    // At once, since the breaker holds back agents only, and the commit may be the one step that is left.
    const trips = tripsOf(facts);
    if (trips[0]) await park(feature, breakerTripped(facts, trips[0], trips));
  }
}
