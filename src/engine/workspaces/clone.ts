// A private clone. Each tree that it shows is a clean checkout: its files, `workspace.copy` and the set-up's output.
import { dirname, join } from "node:path";
import type { CheckResult } from "../../core/events.ts";
import { isToolOutput } from "../../core/tool_output.ts";
import { workspaceEnvironment } from "../../exec/environment.ts";
import { type GitFolder, gitFolders, readGitFolder } from "../../exec/workspaces/git_folder.ts";
import { SetupCache } from "../../exec/workspaces/setup_cache.ts";
import { SUBMODULE } from "../../exec/workspaces/setup_inputs.ts";
import type { Slot } from "../../exec/workspaces/slots.ts";
import { SuppliedFiles, type Supply, walk } from "../../exec/workspaces/supplied_files.ts";
import { copyIndex, WorkingFiles } from "../../exec/git/working_files.ts";
import { exists, listFolder, remove, unlessMissing } from "../../exec/system/files.ts";
import { setUp } from "./setup.ts";
import { leftOutOf, type Owner, type Workspace } from "./workspace.ts";

export interface Use {
  signal: AbortSignal;
  /** Set for a developer, who finds the work so far uncommitted. Anyone else finds the tree committed. */
  task?: string;
  /** Like a developer, the tester finds its files uncommitted. Its clone is lent to no one else. */
  isTester?: boolean;
  /** For an agent that only reads, and should not wait for an install. */
  skipsSetup?: boolean;
}

const MOST_BYPRODUCTS = 200;

export class Clone implements Workspace, Disposable {
  readonly dir: string;
  readonly supplied: SuppliedFiles;
  /** The step of the set-up that failed on the tree that is shown. */
  broken: CheckResult | undefined;
  /** Those of the tree that is shown, each with a closing slash. */
  submodules: string[] = [];
  readonly #cache: SetupCache;
  readonly #index: string;
  /** Holds the objects of the tree that is shown, where whoever works here can only read them. */
  readonly #objects: string;
  /** The commit that was last made to show a tree as committed. A check's tree is the reviewer's too. */
  #draft: { tree: string; parent: string; commit: string } | undefined;
  #files: WorkingFiles;
  #gitFolder: Promise<GitFolder> | undefined;
  /** Whether its build caches are of this feature. */
  #isWarm = false;

  constructor(
    slot: Slot,
    public owner: Owner,
    public use: Use,
    private readonly giveBack: (clone: Clone) => void,
  ) {
    this.dir = slot.dir;
    this.supplied = new SuppliedFiles(slot);
    this.#cache = new SetupCache(slot);
    this.#index = join(slot.folder, ".agent-harness-index");
    this.#objects = join(slot.folder, ".agent-harness-objects");
    this.#files = new WorkingFiles(owner.snapshots, this.dir, this.#index, { isClone: true });
  }

  lend(owner: Owner, use: Use): this {
    if (owner !== this.owner) {
      this.#files = new WorkingFiles(owner.snapshots, this.dir, this.#index, { isClone: true });
      [this.#gitFolder, this.#isWarm] = [undefined, false];
    }
    return Object.assign(this, { owner, use, broken: undefined });
  }

  [Symbol.dispose](): void {
    this.giveBack(this);
  }

  /** For every process that runs here. */
  get env(): Record<string, string | undefined> {
    return workspaceEnvironment({ checkout: this.owner.home, workspace: this.dir });
  }

  /** With a `head`, the tree is staged on top of that commit. `afresh` runs the set-up whatever is cached. */
  async show(tree: string, { head, afresh }: { head?: string; afresh?: boolean } = {}): Promise<string> {
    const { owner, dir, supplied, use: { signal, skipsSetup } } = this;
    await this.#checkOut(tree);
    const isDevelopers = this.use.task !== undefined || this.use.isTester === true;
    const lay = (supply: Supply, isClean = false): Promise<void> =>
      this.#lay(tree, supply, head, isDevelopers && !isClean);
    const putBack = async (): Promise<string[]> => {
      await this.#files.refresh();
      await this.#files.checkOut(tree);
      return await this.untracked();
    };
    this.broken = skipsSetup
      ? void await lay(new Map())
      : await setUp({ owner, dir, tree, signal, afresh, supplied, cache: this.#cache, lay, putBack });
    this.#isWarm = true;
    return tree;
  }

  /** The base has failed on what the set-up made. Whatever a person mends, that has to be made again. */
  forgetSetup(): void {
    this.#cache.expire();
  }

  snapshot(): Promise<string> {
    return this.#files.snapshot(this.#leftOut);
  }

  /**
   * What a command has made of the tracked files, and what has appeared that git does not ignore.
   * A new folder is followed by its files.
   */
  async aftermath(): Promise<{ tree: string; byproducts: string[] }> {
    const known = this.#leftOut;
    const { tree, untracked } = await this.#files.snapshotTracked();
    const roots = untracked.filter((path) => !known.includes(path));
    const inside: string[] = [];
    walk(
      this.dir,
      roots.filter((path) => path.endsWith("/") && !isToolOutput(path)),
      (path, { isDirectory }) => {
        if (!isDirectory) inside.push(path);
        return inside.length < MOST_BYPRODUCTS;
      },
    );
    return { tree, byproducts: [...roots, ...inside.slice(0, MOST_BYPRODUCTS)] };
  }

  /** The outermost paths that the last tree or snapshot does not hold, submodules among them. */
  async untracked(): Promise<string[]> {
    return [...await this.#files.untracked(), ...this.submodules];
  }

  async #checkOut(tree: string): Promise<void> {
    if (!unlessMissing(() => Deno.lstatSync(this.dir).isDirectory)) {
      remove(this.dir);
      Deno.mkdirSync(this.dir, { recursive: true });
    }
    await this.#files.checkOut(tree);
    const files = exists(join(this.dir, ".gitmodules")) ? await this.owner.snapshots.listing(tree) : [];
    this.submodules = files.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => `${path}/`);
  }

  /** Replaces all that is not tracked with `supply`, and a new git folder. */
  async #lay(tree: string, supply: Supply, head: string | undefined, isDevelopers: boolean): Promise<void> {
    const { snapshots, branch } = this.owner;
    const { base } = this.owner.facts().progress;
    const [untracked, gitFolder, commit] = await Promise.all([
      this.untracked(),
      this.#gitFolder ??= readGitFolder(this.owner.project.repository),
      this.#headFor(isDevelopers ? base.tree : tree, head),
    ]);
    const folders = [...gitFolders(branch), ...this.submodules.map((path) => path.slice(0, -1))].map((path) =>
      [path, { kind: "folder" }] as const
    );
    this.supplied.place(
      new Map([...folders, ...supply]),
      [".git", ...untracked],
      (path) =>
        isDevelopers && this.#isWarm && isToolOutput(path) && !path.startsWith(".git/") &&
        !supply.has(dirname(path)),
    );
    gitFolder.write(this.dir, { branch, commit, objects: this.#objects });

    const index = join(this.dir, ".git/index");
    copyIndex(this.#index, index);
    if (isDevelopers) await snapshots.git(["read-tree", "--reset", commit], { index });
  }

  /** The commit to check out for `tree`. The objects that it needs take the place of any others. */
  async #headFor(tree: string, head: string | undefined): Promise<string> {
    const { snapshots } = this.owner;
    const { commit: parent, tree: baseTree } = this.owner.facts().progress.base;
    const known = exists(this.#objects) && !head ? this.#draft : undefined;
    if (known?.tree === tree && known.parent === parent) return known.commit;
    this.#draft = undefined;
    const packs = join(this.#objects, "pack");
    Deno.mkdirSync(packs, { recursive: true });
    for (const { name } of listFolder(packs)) remove(join(packs, name));
    if (head) return await snapshots.copyTo(this.#objects, tree, head).then(() => head);
    const commit = tree === baseTree ? parent : await snapshots.draftCommit(tree, parent);
    if (commit !== parent) await snapshots.copyTo(this.#objects, commit, parent);
    this.#draft = { tree, parent, commit };
    return commit;
  }

  get #leftOut(): string[] {
    return leftOutOf(this.owner, this.owner.facts(), this.supplied.roots);
  }
}
