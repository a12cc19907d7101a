// The last stage: seals the chain and commits it with exactly the tree that was checked and reviewed.
import { join } from "node:path";
import { commitMessage } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { commitGate } from "../../core/gates.ts";
import { amendPaths, type CommitResult, tipOf } from "../../git/commit.ts";
import { git } from "../../git/git.ts";
import { readText, writeAtomic } from "../../system/files.ts";
import { tidyUp } from "../closing.ts";
import type { Feature } from "../feature.ts";
import { notify } from "../lifecycle.ts";
import { committedTree } from "../workspaces/trees.ts";
import type { Workspace } from "../workspaces/workspace.ts";
import { assertMovable, commitOnTop, moveBranch, refreshIndex } from "./branch_tip.ts";
import { seal } from "./seal.ts";

export async function commitFeature(
  feature: Feature,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<void> {
  if (await noticeCommit(feature)) return;
  const facts = feature.facts();
  const { dir } = workspace;
  const changeset = await workspace.show(facts.progress.accepted);
  const refusal = commitGate(facts, changeset);
  if (refusal) {
    throw new HarnessError("refusal", `[${refusal.rule}] ${refusal.evidence}`, { hint: refusal.next });
  }
  await assertMovable(feature, dir);
  // A hook may need the project's tools. If they cannot be had, its own failure says so.
  await workspace.setUp(signal);

  const changes = await feature.snapshots.changes(await committedTree(feature), changeset);
  const sealed = await seal(feature, changeset, dir);
  const chain = [...sealed.keys()];
  const paths = [...changes.map(({ path }) => path), ...chain];
  const message = (subjects: string[]): string => commitMessage(facts, changeset, subjects);
  const commit = (): Promise<CommitResult> => commitOnTop(feature, dir, { paths, message }, signal);
  const chainText = (): string => chain.map((path) => readText(join(dir, path))).join("\0");
  const asSealed = chainText();
  let result = await commit();
  // Hooks that tidy white space fail once they have, and the chain is not theirs to hold up.
  if (!result.commit && chainText() !== asSealed) result = await commit();
  if (result.commit && chainText() !== asSealed) {
    // The seal names the chain's bytes. The hooks have passed the code, which this leaves as it is.
    for (const [path, content] of sealed) writeAtomic(join(dir, path), content);
    result = { commit: await amendPaths(dir, chain) };
  }

  const tree = result.commit
    ? await feature.snapshots.treeWithout(result.commit, feature.ownPaths)
    : await workspace.snapshot(await workspace.newcomers());
  if (tree !== changeset) {
    if (result.commit) await git(dir, ["reset", "--quiet", "--soft", `${result.commit}^`]);
    const files = (await feature.snapshots.changes(changeset, tree)).map(({ path }) => path);
    feature.record({ type: "rewritten", tree, by: "commit_hook", files });
  } else if (result.commit === undefined) {
    feature.record({ type: "commit_refused", output: result.hookOutput });
  } else {
    await refreshIndex(dir, paths);
    await moveBranch(feature, dir, result.commit);
    await noticeCommit(feature);
  }
}

/** "Committed" is read from git: closes the feature if its branch holds the reviewed tree, whoever put it there. */
export async function noticeCommit(feature: Feature): Promise<boolean> {
  const commit = await tipOf(feature.home, feature.branch);
  const facts = feature.facts();
  // The last task's commit may hold the reviewed tree too, but not the chain.
  const earlier = [facts.progress.base, ...facts.progress.taskCommits.made];
  if (!commit || earlier.some((each) => each.commit === commit)) return false;
  if (commitGate(facts, await feature.snapshots.treeWithout(commit, feature.ownPaths))) return false;
  feature.record({ type: "committed", commit });
  await notify(feature, "committed");
  await tidyUp(feature);
  return true;
}
