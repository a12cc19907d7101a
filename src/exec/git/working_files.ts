// Reads and sets the files of a checkout through an index of our own. Its HEAD and index stay untouched.
import { exists, unlessMissing } from "../system/files.ts";
import { joinNul, splitNul } from "./git.ts";
import type { Snapshots } from "./snapshots.ts";

export class WorkingFiles {
  #tree: string | undefined;

  /** `index` is a path for our index. It may hold a copy of the checkout's, which saves reading every file. */
  constructor(
    private readonly snapshots: Snapshots,
    readonly dir: string,
    private readonly index: string,
    private readonly options: { isClone?: boolean } = {},
  ) {}

  /** The tree of the files as they are, less ignored ones and untracked ones at or under `leftOut`. */
  async snapshot(leftOut: readonly string[]): Promise<string> {
    const { modified, untracked } = await this.#differences();
    const skipped = new Set(leftOut);
    // A folder in this listing is a nested repository, whose files git does not track.
    const added = untracked.filter((path) => !path.endsWith("/") && !isUnder(path, skipped));
    return await this.#stage([...modified, ...added]);
  }

  /** The tree of the tracked files as they are, and the others that git does not ignore, a new folder as one. */
  async snapshotTracked(): Promise<{ tree: string; untracked: string[] }> {
    const { modified, untracked } = await this.#differences("--directory", "--no-empty-directory");
    return { tree: await this.#stage(modified), untracked };
  }

  /** Makes the files those of `tree`. Ignored files and those in `leftOut` stay. */
  async restore(tree: string, leftOut: readonly string[]): Promise<void> {
    if (await this.snapshot(leftOut) === tree) return;
    await this.checkOut(tree);
  }

  /** Makes the tracked files those of `tree`, whatever has been done to them. */
  async checkOut(tree: string): Promise<void> {
    await this.#git(["read-tree", "--reset", "-u", "--no-recurse-submodules", tree]);
    this.#tree = tree;
  }

  /** Spares `checkOut` the files whose times have changed, and nothing else. */
  async refresh(): Promise<void> {
    await this.#git(["update-index", "-q", "--ignore-submodules", "--refresh"]);
  }

  /** Takes `tree` as what later snapshots are compared with, and changes no file. */
  async assume(tree: string): Promise<void> {
    await this.#git(["read-tree", "--reset", tree]);
    this.#tree = tree;
  }

  /** For an index that began as a copy of the user's. */
  unhide(): Promise<void> {
    return unhide((args, input) => this.#git(args, input), this.dir, () => true);
  }

  /** What the last snapshot does not hold, ignored or not, with a new folder as one entry. */
  async untracked(): Promise<string[]> {
    return splitNul(await this.#git(["ls-files", "-z", "--others", "--directory"]));
  }

  async #differences(...flags: string[]): Promise<{ modified: string[]; untracked: string[] }> {
    const lines = splitNul(
      await this.#git(["ls-files", "-z", "-t", "--others", "--modified", "--exclude-standard", ...flags]),
    );
    return {
      modified: lines.filter((line) => line[0] !== "?").map((line) => line.slice(2)),
      untracked: lines.filter((line) => line[0] === "?").map((line) => line.slice(2)),
    };
  }

  async #stage(paths: string[]): Promise<string> {
    if (paths.length > 0) {
      await this.#git(
        ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        joinNul(stageable(this.dir, paths).sort()),
      );
      this.#tree = undefined;
    }
    return this.#tree ??= await this.#git(["write-tree"]);
  }

  #git(args: string[], input?: string): Promise<string> {
    const { dir, index, options: { isClone } } = this;
    return this.snapshots.git(args, { index, input, ...isClone ? { workTree: dir } : { cwd: dir } });
  }
}

/** Whether `paths` holds this path or a folder above it, written with its final slash. */
function isUnder(path: string, paths: ReadonlySet<string>): boolean {
  return paths.has(path) || path.matchAll(/\//g).some(({ index }) => paths.has(path.slice(0, index + 1)));
}

/**
 * Makes an index of ours notice edits to files that the user has marked assume-unchanged or skip-worktree.
 * Those that a sparse checkout leaves off the disk stay marked, or they would count as deleted.
 */
export async function unhide(
  git: (args: string[], input?: string) => Promise<string>,
  dir: string,
  isWanted: (path: string) => boolean,
): Promise<void> {
  const marked = splitNul(await git(["ls-files", "-z", "-v"])).filter((line) => line[0] !== "H");
  const pathsOf = (tag: RegExp): string[] =>
    marked.filter((line) => tag.test(line)).map((line) => line.slice(2)).filter(isWanted);
  const marks = {
    "--no-assume-unchanged": pathsOf(/^[hs]/),
    "--no-skip-worktree": pathsOf(/^s/i).filter((path) => exists(`${dir}/${path}`)),
  };
  for (const [flag, paths] of Object.entries(marks)) {
    if (paths.length > 0) await git(["update-index", flag, "-z", "--stdin"], joinNul(paths));
  }
}

/** Leaves out the files of a folder that has become a link. Git refuses them, and drops them as it adds the link. */
function stageable(dir: string, paths: readonly string[]): string[] {
  const isLink = (path: string) => unlessMissing(() => Deno.lstatSync(`${dir}/${path}`).isSymlink);
  const links = new Set(paths.filter(isLink).map((path) => `${path}/`));
  return paths.filter((path) => !isUnder(path, links));
}

/** Keeps the copy's time, by which git knows which entries are too fresh to trust. */
export function copyIndex(from: string, to: string): void {
  const { mtime } = Deno.statSync(from);
  Deno.copyFileSync(from, to);
  if (mtime) Deno.utimeSync(to, mtime, mtime);
}
