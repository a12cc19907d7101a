// Whether a commit on another base makes the change that was reviewed, and no other.
import type { EventOf } from "../../core/events.ts";
import { covers } from "../../core/footprint.ts";
import { editsBetween, NO_EDITS, type Release } from "../../exec/git/edits.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { changelogPath } from "../../tools/versioning/changelog_layout.ts";
import { projectVersion, readVersionFiles } from "../../tools/versioning/version_files.ts";

export type Expected = EventOf<"sealed">["changes"];

export interface Comparison {
  /** Files that are not as they should be. */
  differing: string[];
  /** Files that were merged in a way that cannot be followed, so that only running the checks says anything. */
  unknown: string[];
}

/** `mayRelease` lets the change set a new version and write the changelog. */
export async function compareChange(
  snapshots: Snapshots,
  { from, to }: { from: string; to: string },
  expected: Expected,
  { leftOut = [], mayRelease = false }: { leftOut?: string[]; mayRelease?: boolean } = {},
): Promise<Comparison> {
  const release = mayRelease ? await releaseBetween(snapshots, from, to) : undefined;
  const made = new Map((await snapshots.changes(from, to)).map((change) => [change.path, change]));
  const edits = await editsBetween(snapshots, from, to, release);
  const wanted = Map.groupBy(expected, ({ path }) => path);
  const absent = [...wanted.keys()].filter((path) => !made.has(path));
  const standing = new Map(
    (absent.length > 0 ? await snapshots.files(to, absent) : []).map((f) => [f.path, f.object]),
  );

  const comparison: Comparison = { differing: [], unknown: [] };
  for (const path of new Set([...made.keys(), ...wanted.keys()])) {
    const [change, [only, ...others] = []] = [made.get(path), wanted.get(path)];
    const isRelease = mayRelease &&
      (changelogPath([path]) || (only?.lines ?? NO_EDITS) === (change ? edits.get(path) : NO_EDITS));
    if (covers(leftOut, path) || isRelease) continue;
    if (!only) comparison.differing.push(path);
    else if (others.length > 0) comparison.unknown.push(path);
    else if (!change) {
      // The base may have come to the same result by itself.
      const isThere = standing.has(path) ? standing.get(path) === only.to : /^0+$/.test(only.to);
      if (!isThere) comparison.differing.push(path);
    } else if ((only.mode ?? change.mode) !== change.mode) comparison.differing.push(path);
    else if (only.from === change.previous) {
      if (only.to !== change.object) comparison.differing.push(path);
    } else if (!only.mode) comparison.unknown.push(path);
    else if (!only.lines || only.lines !== edits.get(path)) comparison.differing.push(path);
  }
  return comparison;
}

/** The change between two trees, as something to expect. */
export async function changeBetween(snapshots: Snapshots, from: string, to: string): Promise<Expected> {
  const edits = await editsBetween(snapshots, from, to, await releaseBetween(snapshots, from, to));
  return (await snapshots.changes(from, to)).map(({ path, previous, object, mode }) => (
    { path, from: previous, to: object, mode, lines: edits.get(path) }
  ));
}

export async function versionAt(snapshots: Snapshots, tree: string): Promise<string | undefined> {
  return projectVersion(await readVersionFiles(await snapshots.tree(tree)));
}

export async function releaseBetween(
  snapshots: Snapshots,
  from: string,
  to: string,
): Promise<Release | undefined> {
  const [previous, version] = [await versionAt(snapshots, from), await versionAt(snapshots, to)];
  return previous && version && previous !== version ? { previous, version } : undefined;
}
