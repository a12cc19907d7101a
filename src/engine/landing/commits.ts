// The stage that makes a batch's commits, aside from the branch and in the style that was asked for.
import { withOwnChange } from "./route.ts";
import { isAncestor } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { log } from "../../exec/git/history.ts";
import type { Batch, Candidate } from "./batch.ts";

export async function makeCommits(batch: Batch): Promise<void> {
  for (const candidate of batch.candidates) {
    batch.commits.push(await commitOn(batch.commits.at(-1)?.commit ?? batch.tip, candidate, batch));
  }
}

async function commitOn(
  head: string,
  candidate: Candidate,
  { branch, style }: Batch,
): Promise<Batch["commits"][number]> {
  const { feature, commit, tree, feature: { home } } = candidate;
  const { base, reopened } = feature.facts().progress;
  const own = await log(home, [`${base.commit}..${commit}`]);
  const isStraight = !reopened && own.every(({ parents }) => parents.length === 1);
  const isSingle = own.length === 1 && own[0]?.parents.length === 1;
  if (head === base.commit && (isSingle || style !== "squash" && isStraight)) {
    return { how: "fast-forward", commit };
  }
  if (style === "merge" && await mergesAlone(candidate, head)) {
    const message = `Merge branch '${feature.branch}' into ${branch.name}\n`;
    return { how: "merge", commit: await branch.commit(feature, { tree, parents: [head, commit], message }) };
  }

  const copy = async (original: string, tree: string): Promise<string> => {
    const message = await git(home, ["log", "-1", "--no-show-signature", "--format=%B", original]);
    return await branch.commit(feature, { tree, parents: [head], message });
  };
  for (const { id, parents: [start] } of style === "rebase" && isStraight ? own.slice(0, -1) : []) {
    const replayed = await withOwnChange(branch.store, { ...candidate, commit: id }, head, { start });
    if (replayed.conflicts.length > 0) break;
    head = await copy(id, replayed.tree);
  }
  return { how: style === "merge" ? "squash" : style, commit: await copy(commit, tree) };
}

/**
 * A merge would bring back whatever the user has dropped from under the feature. Nor would it be the feature's whole
 * change, if an earlier version has landed and been taken back.
 */
async function mergesAlone(
  { feature, feature: { home }, commit }: Candidate,
  head: string,
): Promise<boolean> {
  const bases = feature.entries().flatMap((entry) => entry.type === "based" ? [entry.commit] : []);
  // One by one, since git reads a range by its commits' dates, and clocks may disagree.
  for (const base of bases) {
    if (await isAncestor(home, base, commit) && !await isAncestor(home, base, head)) return false;
  }
  return await askGit(home, ["merge-base", head, commit]) === feature.facts().progress.base.commit;
}
