// The last stage: seals the chain and commits it with exactly the tree that was checked and reviewed.
import { join } from "node:path";
import { DEFAULT_CHECK_TIMEOUT } from "../core/config.ts";
import { commitMessage } from "../core/commit_message.ts";
import { HarnessError } from "../core/error.ts";
import type { Facts } from "../core/facts.ts";
import { commitGate } from "../core/gates.ts";
import { amendPaths, checkoutOf, commitPaths, type CommitResult, isAncestor, tipOf } from "../git/commit.ts";
import { git, joinNul } from "../git/git.ts";
import { readText, writeAtomic } from "../system/files.ts";
import { tidyUp } from "./closing.ts";
import type { Feature } from "./feature.ts";
import { processRegistry } from "./project.ts";
import { seal } from "./seal.ts";
import type { Workspace } from "./workspace.ts";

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
  const tip = await freeBranch(feature, facts, dir);
  // A hook may need the project's tools. If they cannot be had, its own failure says so.
  await workspace.setUp(signal);

  const changes = await feature.snapshots.changes(facts.progress.base.tree, changeset);
  const sealed = await seal(feature, changeset, dir);
  const chain = [...sealed.keys()];
  const paths = [...changes.map(({ path }) => path), ...chain];
  const subjects = (await git(dir, ["log", "-20", "--no-merges", "--no-show-signature", "--format=%s"]))
    .split("\n");
  const commit = (): Promise<CommitResult> =>
    commitPaths({
      cwd: dir,
      hooksFrom: feature.home,
      paths,
      message: commitMessage(facts, changeset, subjects),
      timeout: DEFAULT_CHECK_TIMEOUT,
      processRegistry: processRegistry(feature.project),
      logFile: feature.liveLog("commit"),
      signal,
    });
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
    await git(dir, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], {
      input: joinNul(paths),
    });
    const { branch } = feature;
    if (await tipOf(dir, branch) !== result.commit) {
      await git(dir, ["update-ref", "-m", "agent-harness", `refs/heads/${branch}`, result.commit, tip ?? ""]);
    }
    await noticeCommit(feature);
  }
}

/** "Committed" is read from git: closes the feature if its branch holds the reviewed tree, whoever put it there. */
export async function noticeCommit(feature: Feature): Promise<boolean> {
  const commit = await tipOf(feature.home, feature.branch);
  const facts = feature.facts();
  if (!commit || commit === facts.progress.base.commit) return false;
  if (commitGate(facts, await feature.snapshots.treeWithout(commit, feature.ownPaths))) return false;
  feature.record({ type: "committed", commit });
  await tidyUp(feature);
  return true;
}

/** The branch's tip, if it has one. Throws if moving it would lose commits or upset a checkout. */
async function freeBranch(
  { branch }: Feature,
  { progress }: Facts,
  dir: string,
): Promise<string | undefined> {
  const tip = await tipOf(dir, branch);
  if (!tip) return undefined;
  if (!await isAncestor(dir, tip, progress.base.commit)) {
    throw new HarnessError("operational", `The branch ${branch} holds commits that are not this feature's`, {
      hint: `Move them aside: git branch -m ${branch} <new name>`,
    });
  }
  const checkout = await checkoutOf(dir, branch);
  if (!checkout || checkout === dir) return tip;
  throw new HarnessError("operational", `The branch ${branch} is checked out in ${checkout}`, {
    hint: "Switch that checkout to another branch",
  });
}
