// Whether a commit on another base makes the change that was reviewed, and no other.
import type { EventOf } from "../../core/events.ts";
import { covers } from "../../core/footprint.ts";
import { editsBetween, NO_EDITS, type Release } from "../../exec/git/edits.ts";
import type { Change, Snapshots } from "../../exec/git/snapshots.ts";
import { changelogPath } from "../../tools/versioning/changelog_layout.ts";
import { projectVersion, readVersionFiles, setVersion } from "../../tools/versioning/version_files.ts";

export type Expected = EventOf<"sealed">["changes"];

export interface Comparison {
  /** Files that are not as they should be. */
  differing: string[];
  /** Files that were merged in a way that cannot be followed, so that only running the checks says anything. */
  unknown: string[];
}

interface Leeway {
  leftOut?: string[];
  /** Lets the change set a new version and write the changelog. */
  mayRelease?: boolean;
  /** The expected change is to be taken back. */
  reversed?: boolean;
}

export async function compareChange(
  snapshots: Snapshots,
  range: { from: string; to: string },
  expected: Expected,
  { leftOut = [], mayRelease = false, reversed = false }: Leeway = {},
): Promise<Comparison> {
  const [from, to] = reversed ? [range.to, range.from] : [range.from, range.to];
  const release = mayRelease ? await releaseBetween(snapshots, from, to) : undefined;
  const made = new Map((await snapshots.changes(from, to)).map((change) => [change.path, change]));
  const edits = await editsBetween(snapshots, from, to, release);
  const absent = expected.map(({ path }) => path).filter((path) => !made.has(path));
  const standing = new Map(
    (absent.length > 0 ? await snapshots.files(to, absent) : []).map((f) => [f.path, f]),
  );

  // An edit follows a file that the base has renamed.
  const unexpected = [...made.keys()].filter((path) => !expected.some((each) => each.path === path));
  const wanted = Map.groupBy(withRenamesFollowed(expected, made), ({ path, lines }) => {
    const isGone = lines && !made.has(path) && !standing.has(path);
    return isGone && unexpected.find((other) => edits.get(other) === lines) || path;
  });

  const versioned = mayRelease ? await readVersionFiles(await snapshots.tree(to)) : undefined;
  /** The changelog, or a file that is as wanted but for the version. */
  const isAsReleased = (path: string, wanted?: Expected[number], change?: Change): boolean => {
    if (changelogPath([path])) return true;
    // A stored record may have no lines.
    const lines = !wanted || !wanted.mode && versioned?.has(path) ? NO_EDITS : wanted.lines;
    if (!change) return lines === NO_EDITS;
    return !!lines && lines === edits.get(path) && (wanted?.mode ?? change.mode) === change.mode;
  };

  const comparison: Comparison = { differing: [], unknown: [] };
  for (const path of new Set([...made.keys(), ...wanted.keys()])) {
    const [change, all = []] = [made.get(path), wanted.get(path)];
    if (covers(leftOut, path) || mayRelease && isAsReleased(path, all[0], change)) continue;
    const only = all.length > 1 ? inSuccession(all, change) : all[0];
    const verdict = !only
      ? all.length > 1 ? "unknown" : "differing"
      : change
      ? judge(only, change, edits.get(path))
      : judgeUntouched(only, standing.get(path), reversed);
    if (verdict) comparison[verdict].push(path);
  }
  return comparison;
}

/** Undefined if the file's change is the one that is wanted. */
function judge(wanted: Expected[number], change: Change, lines?: string): keyof Comparison | undefined {
  if ((wanted.mode ?? change.mode) !== change.mode) return "differing";
  if (wanted.from === change.previous) return wanted.to === change.object ? undefined : "differing";
  // A stored record may have no modes and no lines.
  if (!wanted.mode) return "unknown";
  const isSame = wanted.from === wanted.to
    ? change.previous === change.object
    : lines && lines === wanted.lines;
  return isSame ? undefined : "differing";
}

/** The base may have come to the same result by itself. */
function judgeUntouched(
  wanted: Expected[number],
  file: Change | undefined,
  reversed: boolean,
): "differing" | undefined {
  const object = reversed ? wanted.from : wanted.to;
  const isThere = file
    ? file.object === object && (reversed || (wanted.mode ?? file.mode) === file.mode)
    : /^0+$/.test(object);
  return isThere ? undefined : "differing";
}

/** A file that is only renamed takes along whatever the base has since made of it. */
function withRenamesFollowed(expected: Expected, made: Map<string, Change>): Expected {
  const followed = [...expected];
  for (const [index, gone] of expected.entries()) {
    const now = made.get(gone.path)?.previous;
    if (gone.mode !== "000000" || !now || now === gone.from) continue;
    const twin = expected.find(({ path, to }) =>
      to === gone.from && made.get(path)?.added && made.get(path)?.object === now
    );
    if (!twin) continue;
    followed[index] = { ...gone, from: now };
    followed[expected.indexOf(twin)] = { ...twin, to: now };
  }
  return followed;
}

/** Several features' changes to one file as one, if each went on from the last, and the first from the file as it was. */
function inSuccession(all: Expected, change?: Change): Expected[number] | undefined {
  const left = new Set(all);
  let last: Expected[number] | undefined;
  while (left.size > 0) {
    const object = last?.to ?? change?.previous;
    last = [...left].find(({ from }) => from === object);
    if (!last) return undefined;
    left.delete(last);
  }
  return last && change && { ...last, from: change.previous };
}

/** The files that a release changes in any other way than by setting the version and writing the changelog. */
export async function beyondRelease(snapshots: Snapshots, from: string, to: string): Promise<string[]> {
  const [release, before] = [await releaseBetween(snapshots, from, to), await snapshots.tree(from)];
  const edits = release
    ? setVersion(await readVersionFiles(before), release.previous, release.version)
    : new Map();
  const changelog = changelogPath(before.paths);
  return (await snapshots.changes(await snapshots.edit(from, edits), to))
    .filter(({ path, mode }) => path !== changelog || !mode.startsWith("100")).map(({ path }) => path);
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
