// A change: the working files of a checkout, beside the commit that they grew from.
import { HarnessError } from "../../core/error.ts";
import { compareText } from "../../core/text.ts";
import { askGit, git } from "../../exec/git/git.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { type Graph, openGraph } from "../graph/graph.ts";
import type { OnProgress } from "../graph/sources.ts";
import { codeLines } from "./code_lines.ts";

export interface Change {
  before: Graph;
  after: Graph;
  /** Every path that is added, edited or deleted. */
  paths: string[];
  /** The path that a file had before, which is its own unless it has moved. */
  formerPath(path: string): string;
}

export interface ChangeOptions {
  /** The top of any worktree of the repository. Defaults to the user's. */
  dir?: string;
  onProgress?: OnProgress;
}

/** A line that this many deleted files share says nothing of which one has moved. */
const COMMON_LINE = 20;

export async function openChange(
  repository: Repository,
  against: string,
  options: ChangeOptions,
): Promise<Change> {
  const { dir = repository.root, onProgress } = options;
  const tree = await baseOf(dir, against);
  // graphify's graph describes one moment only, so it cannot be compared.
  const after = await openGraph(repository, { dir, graphifyDir: false, onProgress });
  const before = await openGraph(repository, { dir, graphifyDir: false, onProgress, tree });
  const [old, now] = [before.listing.files, after.listing.files];
  const paths = [...new Set([...old.keys(), ...now.keys()])].filter((path) =>
    old.get(path) !== now.get(path)
  );
  const moves = await findMoves(before, after, paths.sort(compareText));
  return { before, after, paths, formerPath: (path) => moves.get(path) ?? path };
}

/** The fork point, so that what has happened on `against` since then is not laid to this change. */
async function baseOf(dir: string, against: string): Promise<string> {
  const verify = (name: string) => askGit(dir, ["rev-parse", "--verify", "-q", "--end-of-options", name]);
  const object = await verify(against);
  const tree = object && await verify(`${object}^{tree}`);
  if (object && tree) return await askGit(dir, ["merge-base", object, "HEAD"]) ?? tree;
  // Before the first commit, everything is new.
  if (against === "HEAD") return await git(dir, ["hash-object", "-t", "tree", "--stdin"], { input: "" });
  throw new HarnessError("usage", `Cannot compare against "${against}": git knows no such commit`, {
    hint: "Name a branch, tag or commit. In a shallow clone, fetch it first",
  });
}

/** Pairs added files with deleted ones that share half their lines. git cannot, while they are untracked. */
async function findMoves(before: Graph, after: Graph, paths: string[]): Promise<Map<string, string>> {
  const deleted = paths.filter((path) => before.files.has(path) && !after.listing.files.has(path));
  const added = paths.filter((path) => after.files.has(path) && !before.listing.files.has(path));
  if (deleted.length === 0 || added.length === 0) return new Map();

  const distinct = (text: string): string[] => [...new Set(codeLines(text).map((line) => line.text))];
  const holders = new Map<string, { path: string; size: number }[]>();
  for await (const [path, text] of before.listing.texts(deleted)) {
    const lines = distinct(text);
    for (const line of lines) {
      const files = holders.get(line) ?? [];
      if (files.push({ path, size: lines.length }) === 1) holders.set(line, files);
    }
  }
  const pairs: { from: string; to: string; likeness: number }[] = [];
  const byContent = Map.groupBy(deleted, (path) => before.listing.files.get(path));
  for await (const [to, text] of after.listing.texts(added)) {
    const same = byContent.get(after.listing.files.get(to))?.shift();
    if (same) pairs.push({ from: same, to, likeness: Infinity });
    const lines = distinct(text).map((line) => holders.get(line) ?? []);
    const common = lines.filter(({ length }) => length >= COMMON_LINE).length;
    const telling = lines.filter(({ length }) => length < COMMON_LINE).flat();
    for (const [from, shared] of Map.groupBy(telling, ({ path }) => path)) {
      const likeness = (shared.length + common) / Math.max(lines.length, shared[0]?.size ?? 0);
      if (likeness >= 0.5) pairs.push({ from, to, likeness });
    }
  }
  const moves = new Map<string, string>();
  const left = new Set(deleted);
  for (const { from, to } of pairs.sort((a, b) => b.likeness - a.likeness || compareText(a.to, b.to))) {
    if (!moves.has(to) && left.delete(from)) moves.set(to, from);
  }
  return moves;
}
