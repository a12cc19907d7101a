// A detached worktree of the harness's own, outside the repository folder.
import { basename, dirname, join, resolve } from "node:path";
import { exists, listFolder, readText, remove } from "../system/files.ts";
import { awaitLock } from "../system/lock.ts";
import { UNFINISHED_OPERATIONS } from "./commit.ts";
import { askGit, git, splitNul } from "./git.ts";
import type { Repository } from "./repository.ts";

/** A post-checkout hook is written for a person's checkout. */
const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

export class Worktree {
  /** `gitDir` is this worktree's own folder under the common git directory. */
  private constructor(
    private readonly repository: Repository,
    readonly dir: string,
    readonly gitDir: string,
  ) {}

  static async add(repository: Repository, dir: string, commit: string): Promise<Worktree> {
    Deno.mkdirSync(dirname(dir), { recursive: true });
    // Git trips over a worktree that another git is half-way through adding.
    using _held = await awaitLock(join(repository.stateDir, "worktrees.lock"));
    await git(repository.root, [
      ...NO_HOOKS,
      "worktree",
      "add",
      "--quiet",
      "--detach",
      "--no-checkout",
      dir,
      commit,
    ]);
    return new Worktree(repository, dir, await git(dir, ["rev-parse", "--absolute-git-dir"]));
  }

  /** Removes `folder`, with the worktrees in it. `git worktree prune` would take the user's stale ones too. */
  static async removeUnder(repository: Repository, folder: string): Promise<void> {
    await Worktree.#forget(repository, folder);
    // Last, since it is by the folder that the next start finds what a crash left.
    remove(folder);
  }

  static async #forget({ root, commonDir, stateDir }: Repository, folder: string): Promise<void> {
    using _held = await awaitLock(join(stateDir, "worktrees.lock"));
    for (const { name } of listFolder(join(commonDir, "worktrees"))) {
      const gitDir = join(commonDir, "worktrees", name);
      const link = readText(join(gitDir, "gitdir"));
      // A crash or a racing git can leave a stub with no link. Git names ours after the user's folder.
      const isOurs = link
        ? resolve(gitDir, link).startsWith(`${folder}/`)
        : name.replace(/\d+$/, "") === basename(root).replace(/\d+$/, "");
      if (isOurs) remove(gitDir);
    }
  }

  get isIntact(): boolean {
    return exists(join(this.dir, ".git")) && exists(this.gitDir);
  }

  /** Makes the files those of `commit`. Ignored files stay, and so do the untracked paths in `keep`. */
  async checkOut(commit: string, keep: readonly string[]): Promise<void> {
    await this.detachAt(commit);
    await this.#git([
      "-c",
      "core.sparseCheckout=false",
      "reset",
      "--quiet",
      "--hard",
      "--no-recurse-submodules",
    ]);
    await this.#git(["clean", "-ffdq", ...keep.map((path) => `--exclude=/${path}`)]);
  }

  /** Undoes whatever an agent did to HEAD, and leaves the files as they are. */
  async detachAt(commit: string): Promise<void> {
    for (const file of ["index.lock", ...Object.keys(UNFINISHED_OPERATIONS)]) remove(join(this.gitDir, file));
    if (readText(join(this.gitDir, "HEAD"))?.trim() === commit) return;
    await this.#git(["update-ref", "--no-deref", "HEAD", commit]);
    await this.#git(["reset", "--quiet"]);
  }

  /** The command that fills the submodules, from the user's own copies where they have them. */
  async submoduleCommand(): Promise<string[] | undefined> {
    if (!exists(join(this.dir, ".gitmodules"))) return undefined;
    const listing = await askGit(this.dir, ["config", "-z", "-f", ".gitmodules", "--get-regexp", "\\.path$"]);
    const local = splitNul(listing ?? "").flatMap((line) => {
      const [key = "", path = ""] = line.split("\n");
      const source = join(this.repository.root, path);
      return exists(join(source, ".git")) ? ["-c", `${key.replace(/path$/, "url")}=${source}`] : [];
    });
    return [
      "git",
      "-c",
      "protocol.file.allow=always",
      ...local,
      "submodule",
      "update",
      "--init",
      "--recursive",
    ];
  }

  #git(args: string[]): Promise<string> {
    return git(this.dir, [...NO_HOOKS, ...args]);
  }
}
