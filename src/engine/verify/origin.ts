// Where a feature's change begins, in the history that leads up to its record.
import { chainFolder, recordPath } from "../../core/chain.ts";
import { isAncestor } from "../../exec/git/commit.ts";
import { askGit } from "../../exec/git/git.ts";
import { type Commit, stepsBefore } from "../../exec/git/history.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import type { Sealed } from "../feature/record.ts";

export interface Origin {
  /** The feature's earlier commits: those of single tasks, earlier versions, and fixes by hand. */
  steps: Commit[];
  /** The commit before them. A shallow clone may lack it. */
  parent?: string;
}

/** `start` is the commit before the range. What it holds is other people's, unless it names the feature. */
export async function originOf(
  { repository: { root } }: Snapshots,
  commit: Commit,
  features: string[],
  seals: Sealed[],
  start?: string,
): Promise<Origin> {
  const isOwn = (id: string): boolean => seals.some((sealed) => startingPoints(sealed).includes(id));
  if (!commit.parents.slice(0, -1).every(isOwn)) return { steps: [], parent: commit.parents[0] };
  const reopened = seals.find(({ facts }) => facts.progress.reopened)?.facts.id;
  const steps = await stepsBefore(root, commit, async ({ id, features: named }) => {
    if (named.length > 0 || !reopened) return named.some((each) => features.includes(each));
    return await askGit(root, ["cat-file", "-e", `${id}:${recordPath(reopened)}`]) !== undefined &&
      !(start && await isAncestor(root, id, start));
  });
  return { steps, parent: (steps[0] ?? commit).parents.at(-1) };
}

/** Elsewhere, even the reviewed tree may bring in what no one reviewed, or take back what others have committed. */
export async function standsOnItsBase(
  snapshots: Snapshots,
  commit: Commit,
  { steps, parent }: Origin,
  sealed: Sealed,
  start?: string,
): Promise<boolean> {
  const { root } = snapshots.repository;
  const { id, progress: { base } } = sealed.facts;
  const known = startingPoints(sealed);
  if ([...steps, commit].some(({ parents }) => parents.every((each) => known.includes(each)))) return true;
  if (!parent || !await isAncestor(root, base.commit, parent)) return false;
  // A person may have committed some of the work along the way.
  const shared = start && await askGit(root, ["merge-base", start, parent]);
  if (shared && !await isAncestor(root, shared, base.commit)) return false;
  const own = [recordPath(id), ...sealed.seal.changes.map(({ path }) => path)];
  return (await snapshots.changes(base.commit, parent)).every(({ path }) =>
    own.includes(path) || path.startsWith(chainFolder(id))
  );
}

/** The commits that the record says the work went on from. */
function startingPoints({ facts, entries }: Sealed): string[] {
  return [
    facts.progress.base.commit,
    ...entries.flatMap((entry) => entry.type === "reopened" ? [entry.commit] : []),
  ];
}
