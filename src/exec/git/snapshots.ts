// Trees of work in progress. They go to a private object directory, with the repository's as its
// alternate, so that neither the user's index nor their object store sees them.
import { dirname, join } from "node:path";
import type { Tree } from "../../core/tree.ts";
import { exists, remove, writeAtomic } from "../system/files.ts";
import { readBlobs } from "./blobs.ts";
import { git, joinNul, splitNul } from "./git.ts";
import type { Repository } from "./repository.ts";

/** A path's new state. The mode `000000` deletes it. */
export interface Change {
  path: string;
  mode: string;
  object: string;
  /** The object that it replaces; zeros if there was none. */
  previous: string;
  added: boolean;
}

const SETTINGS = [
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "core.hooksPath=/dev/null",
];

/** For files that are not the checkout's, on a file system that may not be either. */
const ELSEWHERE = [
  "core.fsmonitor=",
  "core.untrackedCache=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  `core.fileMode=${Deno.build.os !== "windows"}`,
];

interface Where {
  cwd?: string;
  /** A folder to take for the checkout. The user's own config and filters apply, and no `.git` in it is read. */
  workTree?: string;
  index?: string;
  input?: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** So that a draft needs no identity. */
export const DRAFTER = Object.fromEntries(["AUTHOR", "COMMITTER"].flatMap((who) => [
  [`GIT_${who}_NAME`, "agent-harness"],
  [`GIT_${who}_EMAIL`, "agent-harness@localhost"],
]));
/** Each step of a task asks for the same difference. */
const REMEMBERED_DIFFS = 32;

export class Snapshots {
  readonly #recent = new Map<string, Change[]>();
  readonly #listings = new Map<string, Promise<Change[]>>();

  /** With no `folder`, objects go to the repository's own store, as those of a commit must. `fetch` brings in what other machines have made. */
  constructor(
    readonly repository: Repository,
    private readonly folder?: string,
    private readonly fetch?: () => Promise<void> | undefined,
  ) {}

  /** Runs git where it can see and add to these snapshots. */
  async git(args: string[], { cwd, workTree, index, input, env, signal }: Where = {}): Promise<string> {
    await this.fetch?.();
    const settings = [...SETTINGS, ...workTree ? ELSEWHERE : []].flatMap((setting) => ["-c", setting]);
    return await git(workTree ?? cwd ?? this.repository.root, [...settings, ...args], {
      input,
      signal,
      env: {
        ...this.#environment(),
        ...index && { GIT_INDEX_FILE: index },
        ...workTree && { GIT_DIR: this.repository.commonDir, GIT_WORK_TREE: workTree },
        ...env,
      },
    });
  }

  /** A commit that only lets a workspace show `tree` as committed. */
  draftCommit(tree: string, parent: string): Promise<string> {
    return this.git(["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "The change", tree], {
      env: DRAFTER,
    });
  }

  /** Copies a tree or commit into another object folder, less what the commit `known` holds. */
  copyTo(objects: string, wanted: string, known: string): Promise<void> {
    return this.#pack(objects, { own: objects, borrowed: this.#objects }, wanted, known);
  }

  copyFrom(objects: string, wanted: string, known: string): Promise<void> {
    return this.#pack(this.#objects, { own: this.#objects, borrowed: objects }, wanted, known);
  }

  /** Git does not write an object that the repository has, if only in a stash or a branch that may be deleted. */
  keep(tree: string, known: string): Promise<void> {
    const own = join(this.repository.commonDir, "objects");
    // Seen from the repository, what is private already is borrowed and so left out. Mostly that is everything.
    return this.#pack(this.#objects, { own, borrowed: this.#objects }, tree, known, ["--local"]);
  }

  async #pack(
    to: string,
    { own, borrowed }: { own: string; borrowed: string },
    wanted: string,
    known: string,
    flags: string[] = [],
  ): Promise<void> {
    Deno.mkdirSync(join(to, "pack"), { recursive: true });
    await this.git(["pack-objects", "--quiet", "--revs", "--non-empty", ...flags, join(to, "pack/pack")], {
      input: `${wanted}\n^${known}\n^${known}^{tree}\n`,
      env: { GIT_OBJECT_DIRECTORY: own, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(borrowed) },
    });
  }

  get #objects(): string {
    return this.folder ?? join(this.repository.commonDir, "objects");
  }

  #environment(): Record<string, string> {
    if (!this.folder) return {};
    const alternates = join(this.folder, "info/alternates");
    // Relative, so that the snapshots survive a move of the repository.
    if (!exists(alternates)) writeAtomic(alternates, "../../../../objects\n");
    return { GIT_OBJECT_DIRECTORY: this.folder };
  }

  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const key = `${from} ${to}`;
    const changes = this.#recent.get(key) ?? await this.#diff(from, to);
    if (this.#recent.size >= REMEMBERED_DIFFS) this.#recent.clear();
    this.#recent.set(key, changes);
    return changes;
  }

  async #diff(from: string, to: string): Promise<Change[]> {
    const fields = splitNul(
      await this.git(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]),
    );
    return fields.flatMap((field, index) => {
      if (index % 2 === 1) return [];
      const [, mode = "", previous = "", object = "", status] = field.split(" ");
      return [{ path: fields[index + 1] ?? "", mode, object, previous, added: status === "A" }];
    });
  }

  /** The tree with these changes made to it. */
  overlay(tree: string, changes: readonly Pick<Change, "path" | "mode" | "object">[]): Promise<string> {
    const lines = changes.map(({ mode, object, path }) => `${mode} ${object}\t${path}`);
    return this.#update(tree, "--index-info", lines);
  }

  /** The tree with these files of the folder `workTree` added to it. */
  withFiles(tree: string, workTree: string, paths: string[]): Promise<string> {
    return this.#update(tree, "--stdin", paths, workTree);
  }

  async #update(tree: string, form: string, lines: string[], workTree?: string): Promise<string> {
    if (lines.length === 0) return tree;
    const index = join(this.folder ?? this.repository.stateDir, `index-${crypto.randomUUID()}`);
    try {
      await this.git(["read-tree", tree], { index });
      await this.git(["update-index", "--add", "--replace", "-z", form], {
        index,
        workTree,
        input: joinNul(lines),
      });
      return await this.git(["write-tree"], { index });
    } finally {
      remove(index);
    }
  }

  /** The files at or under `paths`, or all of them. */
  async files(tree: string, paths: readonly string[] = []): Promise<Change[]> {
    return splitNul(await this.git(["ls-tree", "-r", "-z", tree, "--", ...paths])).map((line) => {
      const tab = line.indexOf("\t");
      const object = line.slice(line.lastIndexOf(" ", tab) + 1, tab);
      const previous = "0".repeat(object.length);
      return { path: line.slice(tab + 1), mode: line.slice(0, 6), object, previous, added: true };
    });
  }

  /** All of a tree's files, which take long to list and are asked for often. */
  listing(tree: string): Promise<Change[]> {
    const listing = this.#listings.get(tree) ?? this.files(tree);
    this.#listings.delete(tree);
    // One task's result is the next one's start, so the last two are worth keeping.
    for (const old of [...this.#listings.keys()].slice(0, -1)) this.#listings.delete(old);
    this.#listings.set(tree, listing);
    return listing;
  }

  /** The files at or under `paths`, or all of them, to be read as text. */
  async tree(tree: string, paths: readonly string[] = []): Promise<Tree> {
    const listing = await (paths.length > 0 ? this.files(tree, paths) : this.listing(tree));
    const files = listing.filter(({ mode }) => mode.startsWith("100"));
    return {
      paths: files.map(({ path }) => path),
      read: async (wanted) => {
        const names = new Set(wanted);
        const blobs = new Map(files.filter(({ path }) => names.has(path)).map((f) => [f.path, f.object]));
        const texts = await this.texts([...blobs.values()]);
        return new Map(
          wanted.filter((path) => blobs.has(path)).map((
            path,
          ) => [path, texts.get(blobs.get(path) ?? "") ?? ""]),
        );
      },
    };
  }

  /** The text of each blob, by its id. */
  async texts(objects: readonly string[]): Promise<Map<string, string>> {
    const texts = await readBlobs(this.repository.root, objects, this.#environment());
    return new Map(objects.map((object, index) => [object, texts[index] ?? ""]));
  }

  /** The tree with these files' text replaced. */
  async edit(tree: string, edits: ReadonlyMap<string, string>): Promise<string> {
    const files = edits.size > 0 ? await this.files(tree, [...edits.keys()]) : [];
    const changes = await Promise.all(files.map(async (file) => (
      {
        ...file,
        object: await this.git(["hash-object", "-w", "--stdin"], { input: edits.get(file.path) ?? "" }),
      }
    )));
    return await this.overlay(tree, changes);
  }

  /** The tree of a commit, less the files at or under `paths`. */
  async treeWithout(commit: string, paths: readonly string[]): Promise<string> {
    const [tree, files] = await Promise.all([
      this.git(["rev-parse", `${commit}^{tree}`]),
      this.files(commit, paths),
    ]);
    return await this.overlay(tree, files.map((file) => ({ ...file, mode: "000000" })));
  }

  /** The difference as a unified diff, of the given paths if there are any. */
  patch(from: string, to: string, paths: readonly string[] = []): Promise<string> {
    return this.git([
      "diff-tree",
      "-r",
      "-p",
      "-M",
      "--no-ext-diff",
      "--no-textconv",
      from,
      to,
      "--",
      ...paths,
    ]);
  }

  /** Writes the difference to a file that `git apply` takes, binary files included. */
  async savePatch(from: string, to: string, path: string): Promise<void> {
    Deno.mkdirSync(dirname(path), { recursive: true });
    await this.git(["diff-tree", "-r", "-p", "--binary", `--output=${path}`, from, to]);
  }

  get exist(): boolean {
    return this.folder !== undefined && exists(this.folder);
  }

  prune(): void {
    if (this.folder) remove(this.folder);
  }
}
