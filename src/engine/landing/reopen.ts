// Opens a committed feature again. Its next commit goes on top of its last, so no push ever has to be forced.
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import { hint, RUN } from "../../core/hint.ts";
import { commitOf } from "../../core/progress.ts";
import { sentBack } from "../../core/stages/integration.ts";
import { isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit } from "../../exec/git/git.ts";
import type { Objection } from "../evidence/evidence.ts";
import { basedOn, resolveBase } from "../feature/base.ts";
import type { Feature } from "../feature/feature.ts";
import { awaitLease } from "../feature/lease.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import { destinationOf, recordAt, withOwnChange } from "./route.ts";

export interface Mending {
  by?: string;
  /** What a developer has to mend, besides any conflict. With nothing to mend, only the evidence is made again. */
  finding?: string;
}

/** Moves a committed feature onto the tip of the branch `onto`, if one is named, and queues its repair. */
export async function mend(
  feature: Feature,
  onto?: string,
  mending: Mending = {},
  signal?: AbortSignal,
): Promise<void> {
  await using _lease = await awaitLease(feature.project, feature.id, signal);
  await reopen(await feature.refresh(), { ...mending, onto });
}

/** The caller holds the lease. What a person has committed to the branch is taken in. */
export async function reopen(
  feature: Feature,
  { onto, finding, by = currentUser(feature.project) }: Mending & { onto?: string },
  ...together: Event[]
): Promise<void> {
  const { id, home, project, snapshots, ownPaths } = feature;
  const { progress, progress: { base } } = feature.facts();
  const reviewed = commitOf(progress);
  if (!reviewed) {
    throw new HarnessError("refusal", `Feature ${id} has no commit to go on from`, {
      hint: hint`See: ${RUN.status(id)}`,
    });
  }
  const tip = await tipOf(home, feature.branch);
  const commit = tip && await recordAt(home, id, tip) ? tip : reviewed;
  const tree = await snapshots.treeWithout(commit, ownPaths);
  const events: Event[] = [{ type: "reopened", by, commit, tree, onto }, {
    type: "resumed",
    by,
    answered: false,
  }];

  // A person may have rebased the branch, or merged its destination into it.
  const destination = onto ?? await destinationOf(project, feature.facts());
  const shared = await askGit(home, ["merge-base", "--end-of-options", commit, destination]);
  // A commit that both have is the feature's own if that landed and was taken back.
  const isNewBase = shared && await isAncestor(home, base.commit, shared) &&
    !await recordAt(home, id, shared);
  const start = isNewBase ? shared : base.commit;
  const objections: Objection[] = finding ? [{ detail: finding }] : [];
  let changeset = tree;
  if (onto || start !== base.commit) {
    const next = { ...await resolveBase(project, onto ?? start), ref: onto ?? base.ref };
    const merged = await withOwnChange(snapshots, { feature, commit, onto: destination }, next.commit, {
      start,
    });
    changeset = await snapshots.treeWithout(merged.tree, ownPaths);
    const detail =
      `It conflicts with what ${destination} has gained. Keep what both sides mean, and leave no marker`;
    objections.push(...merged.conflicts.map((file) => ({ file, detail })));
    await snapshots.keep(changeset, next.commit);
    if (next.commit !== base.commit) {
      events.push(await basedOn(feature, next, base.red), {
        type: "rewritten",
        tree: changeset,
        by: "landing",
        files: merged.conflicts,
      });
    } else changeset = tree;
  }
  await feature.update(({ progress }) => [
    ...events,
    ...objections.length > 0 ? [sentBack(progress, "landing", objections, changeset)] : [],
    ...together,
  ]);
  await syncQueue(feature);
}
