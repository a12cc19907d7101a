// Keeps a checkout on its feature's branch, and that branch at the feature's base until the commit.
import { tripsOf } from "../../core/breaker.ts";
import { HarnessError } from "../../core/error.ts";
import { breakerTripped } from "../../core/questions.ts";
import { isAncestor, tipOf } from "../../git/commit.ts";
import { askGit, git } from "../../git/git.ts";
import { park } from "../decisions.ts";
import type { Feature } from "../feature.ts";

/** The branch that is checked out, or else the commit. */
export async function headOf(root: string): Promise<string> {
  return await git(root, ["branch", "--show-current"]) || await git(root, ["rev-parse", "HEAD"]);
}

/** Git refuses a switch that would lose an uncommitted edit. */
export async function enterBranch(feature: Feature, root: string): Promise<void> {
  const { branch } = feature;
  const { commit } = feature.facts().progress.base;
  const target = await tipOf(root, branch) ? [branch] : ["--no-track", "--create", branch, commit];
  await git(root, ["switch", "--quiet", ...target]);
}

/** Goes back to `head`, if it is still there, and deletes the branch unless it holds a commit. */
export async function leaveBranch(feature: Feature, root: string, head: string): Promise<void> {
  const { branch } = feature;
  const isEmpty = await tipOf(root, branch) === feature.facts().progress.base.commit;
  if (!isEmpty || head === branch) return;
  if (await headOf(root) === branch) {
    await askGit(root, ["switch", "--quiet", ...await tipOf(root, head) ? [] : ["--detach"], head]);
  }
  await askGit(root, ["branch", "--quiet", "-D", branch]);
}

/** Follows a base that `requeue` has moved, and trips the breaker on a commit that went round the gate. */
export async function followBranch(feature: Feature, root: string): Promise<void> {
  const { branch } = feature;
  const [head, tip] = await Promise.all([headOf(root), tipOf(root, branch)]);
  if (head !== branch || !tip) {
    throw new HarnessError("refusal", `Feature ${feature.id} is active here, but ${head} is checked out`, {
      hint: `Go back with: agent-harness use ${feature.id}; or a person runs: agent-harness clear`,
    });
  }
  const { base, sinceResume } = feature.facts().progress;
  if (tip === base.commit) return;
  if (await isAncestor(root, tip, base.commit)) {
    await git(root, ["merge", "--quiet", "--ff-only", base.commit]);
  } else if (sinceResume.bypass?.commit !== tip) {
    const facts = feature.record({ type: "bypassed", commit: tip });
    // At once, since the breaker holds back agents only, and the commit may be the one step that is left.
    const trips = tripsOf(facts);
    if (trips[0]) park(feature, breakerTripped(facts, trips[0], trips));
  }
}
