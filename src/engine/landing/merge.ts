// The stages that put one feature's reviewed change, and nothing else, on top of what is ahead of it.
import { compareChange } from "../verify/same_change.ts";
import { readRecord } from "../feature/record.ts";
import { committable } from "../feature/committable.ts";
import { bumpOptions } from "../delivery/version.ts";
import { planBump } from "../../tools/versioning/bump.ts";
import { shellWord } from "../../core/text.ts";
import { recordAt, withOwnChange } from "./route.ts";
import { isAncestor, tipOf } from "../../exec/git/commit.ts";
import { type Batch, type Candidate, Obstacle } from "./batch.ts";
import { commitOf } from "../../core/progress.ts";

/** A person may revise a feature, or commit to its branch, at any time. */
export async function assertCurrent(
  { feature, commit, feature: { id, home, branch } }: Candidate,
): Promise<void> {
  if (commitOf((await feature.refresh()).facts().progress) !== commit) {
    throw new Obstacle(
      `${id} has been reopened meanwhile`,
      `Once it is committed again: agent-harness land ${id}`,
    );
  }
  const own = await tipOf(home, branch);
  if (!own || own === commit) return;
  const message = `${branch} has moved on from the commit that was reviewed`;
  throw await recordAt(home, id, own)
    ? mendable(id, message)
    : new Obstacle(message, `Put it back: git branch --force ${shellWord(branch)} ${commit.slice(0, 12)}`);
}

export async function assertPredecessorLanded(
  { feature, onto, under }: Candidate,
  { tip }: Batch,
): Promise<void> {
  const { id, home } = feature;
  const { opened: { after }, base } = feature.facts().progress;
  if (!after || await recordAt(home, after, under) || await isAncestor(home, base.commit, tip)) return;
  throw new Obstacle(
    `Feature ${id} builds on ${after}, which is not on ${onto} yet`,
    `Land that first: agent-harness land ${after}`,
  );
}

/** A bump of the feature's own is made again, from the version that it now follows. */
export async function merge(candidate: Candidate, { branch: { store } }: Batch): Promise<void> {
  const { feature, feature: { id }, commit, onto, under } = candidate;
  const { base, version: bumped } = feature.facts().progress;
  if (under === base.commit) {
    candidate.tree = await store.git(["rev-parse", `${commit}^{tree}`]);
    return;
  }
  const { tree, conflicts, wasBumped } = await withOwnChange(store, candidate, under);
  if (conflicts.length > 0) {
    throw mendable(id, [`${id} conflicts with ${onto}. Nothing was changed`, ...conflicts].join("\n  "));
  }
  candidate.tree = tree;
  if (!wasBumped || !bumped) return;
  const { level, changes } = bumped;
  const planned = await planBump(
    await store.tree(tree),
    bumpOptions((await committable(feature)).facts, { level, changes }),
  );
  candidate.version = "skipped" in planned ? null : planned.version;
  if (!("skipped" in planned)) candidate.tree = await store.edit(tree, planned.edits);
}

/** What lands has to verify, and a merge into a file that the feature renames and edits, say, would not. */
export async function assertSameChange(
  { feature, commit, onto, under, tree }: Candidate,
  { branch: { store } }: Batch,
): Promise<void> {
  const { id, project, ownPaths } = feature;
  const { sealed } = await readRecord(project, store, commit, id);
  if (!sealed) return;
  const { differing } = await compareChange(store, { from: under, to: tree }, sealed.seal.changes, {
    leftOut: ownPaths,
    mayRelease: !!feature.facts().progress.version?.version,
  });
  if (differing.length === 0) return;
  throw mendable(id, `On ${onto}, ${id} is not the change that was reviewed: ${differing.join(", ")}`);
}

function mendable(id: string, message: string): Obstacle {
  return new Obstacle(message, `To have it mended and checked again: agent-harness land ${id}`, {});
}
