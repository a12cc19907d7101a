// The last stage: signs the record and commits it with exactly the tree that was checked and reviewed.
import { join } from "node:path";
import { chainFolder } from "../../core/chain.ts";
import { commitMessages } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { commitGate } from "../../core/gates.ts";
import { commitOf } from "../../core/progress.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { isAncestor, tipOf } from "../../exec/git/commit.ts";
import { remove } from "../../exec/system/files.ts";
import { tidyUp } from "../closing.ts";
import { activeRoot } from "../feature/binding.ts";
import { committable } from "../feature/committable.ts";
import type { Feature } from "../feature/feature.ts";
import { notify } from "../lifecycle.ts";
import type { Workspaces } from "../workspaces/pool.ts";
import { assertMovable, moveBranch, takeInHandCommits } from "./branch_tip.ts";
import { type Draft, runCommitHooks } from "./commit_hooks.ts";
import { makeCommit, recentSubjects } from "./make_commit.ts";
import { seal } from "./seal.ts";

export async function commitFeature(feature: Feature, workspaces: Workspaces): Promise<void> {
  if (await noticeCommit(feature) || await takeInHandCommits(feature)) return;
  const { snapshots, ownPaths } = feature;
  const { checkout, signal } = workspaces;
  const facts = feature.facts();
  const changeset = await checkout?.snapshot() ?? facts.progress.accepted;
  const refusal = commitGate(facts, changeset);
  if (refusal) {
    throw new HarnessError("refusal", `[${refusal.rule}] ${refusal.evidence}`, { hint: refusal.next });
  }
  await assertMovable(feature);

  const parent = lastCommitOf(facts.progress).commit;
  const { base } = facts.progress;
  // The new record does not seal the documents that an earlier version has committed.
  const stale = (await snapshots.changes(parent, base.commit)).filter(({ path }) =>
    path.startsWith(chainFolder(feature.id))
  );
  const code = await snapshots.overlay(changeset, [...await snapshots.files(parent, ownPaths), ...stale]);
  const tree = await withRecord(feature, changeset, code);
  // A reopened feature may have moved to a later base, which its earlier commits lack.
  const parents: Draft["parents"] = await isAncestor(feature.home, base.commit, parent)
    ? [parent]
    : [parent, base.commit];
  const [message = "", ...messages] = commitMessages(
    (await committable(feature)).facts,
    changeset,
    await recentSubjects(feature.home, base.commit),
  );
  const codeOf = (tree: string): Promise<string> => snapshots.treeWithout(tree, ownPaths);
  const hooked = await runCommitHooks(feature, { tree, parents, message }, workspaces, {
    messages,
    isAcceptable: async (left) => await codeOf(left) === changeset,
  });

  const rewritten = hooked.tree === tree ? [] : await snapshots.changes(changeset, await codeOf(hooked.tree));
  if (rewritten.length > 0) {
    await checkout?.take(rewritten);
    const files = rewritten.map(({ path }) => path);
    await feature.record({ type: "rewritten", tree: await codeOf(hooked.tree), by: "commit_hook", files });
  } else if (hooked.refusal !== undefined) {
    await feature.record({ type: "commit_refused", output: hooked.refusal });
  } else {
    // The record's bytes are signed, so whatever a hook made of them is left aside.
    await closeWith(feature, await makeCommit(feature, { ...hooked, tree }, signal), changeset);
  }
}

async function withRecord(feature: Feature, changeset: string, tree: string): Promise<string> {
  const folder = join(feature.dir, "sealed");
  try {
    return await feature.snapshots.withFiles(tree, folder, await seal(feature, changeset, folder));
  } finally {
    remove(folder);
  }
}

/** "Committed" is read from git: closes the feature if its branch holds the reviewed tree, whoever put it there. */
export async function noticeCommit(feature: Feature): Promise<boolean> {
  const commit = await tipOf(feature.home, feature.branch);
  const facts = feature.facts();
  // The last task's commit may hold the reviewed tree too, but not the chain.
  const earlier = [facts.progress.base, ...facts.progress.taskCommits.made];
  if (!commit || earlier.some((each) => each.commit === commit)) return false;
  return await closeWith(feature, commit, await feature.snapshots.treeWithout(commit, feature.ownPaths));
}

/** Hooks and a signer take time, in which a person may have objected. So the gate is asked as the branch moves. */
async function closeWith(feature: Feature, commit: string, changeset: string): Promise<boolean> {
  if (commitGate(feature.facts(), changeset)) return false;
  const { progress } = await feature.update(async (facts) => {
    if (facts.progress.closed || commitGate(facts, changeset)) return [];
    await moveBranch(feature, commit);
    return [{ type: "committed", commit }];
  });
  if (commitOf(progress) !== commit) return false;
  await notify(feature, "committed");
  // A loop does that itself, once it has noted what is to follow.
  if (activeRoot(feature.dir)) await tidyUp(feature);
  return true;
}
