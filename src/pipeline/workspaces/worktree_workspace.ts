// A workspace in a worktree of our own, which one feature after another can use.
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../../core/events.ts";
import { setupOf } from "../../core/facts.ts";
import { declaresDependencies, normalizeEntry } from "../../core/footprint.ts";
import type { Change } from "../../git/snapshots.ts";
import { copyIndex, WorkingFiles } from "../../git/working_files.ts";
import type { Worktree } from "../../git/worktree.ts";
import { exists } from "../../system/files.ts";
import { runCheck } from "../checking/run_checks.ts";
import { leftOutOf, type Tenant, type Workspace } from "./workspace.ts";

/** What a worktree keeps from one feature to the next, so that its set-up is paid for once. */
export interface Furnishing {
  /** The set-up command and the manifests that it last succeeded on. */
  stamp?: string;
  /** The untracked paths that it made or that were copied in. */
  paths: Set<string>;
}

export class WorktreeWorkspace implements Workspace {
  readonly dir: string;
  readonly #files: WorkingFiles;
  #shown: string;
  #provisioned = false;
  #baseManifests: Change[] | undefined;

  private constructor(
    readonly feature: Tenant,
    readonly base: { commit: string; tree: string },
    private readonly worktree: Worktree,
    private readonly furnishing: Furnishing,
  ) {
    this.dir = worktree.dir;
    this.#files = new WorkingFiles(feature.snapshots, worktree.dir, this.#index);
    this.#shown = base.tree;
  }

  static async open(
    feature: Tenant,
    worktree: Worktree,
    furnishing: Furnishing,
  ): Promise<WorktreeWorkspace> {
    const workspace = new WorktreeWorkspace(feature, feature.facts().progress.base, worktree, furnishing);
    await worktree.checkOut(workspace.base.commit, [...furnishing.paths]);
    copyIndex(join(worktree.gitDir, "index"), workspace.#index);
    await workspace.#files.assume(workspace.base.tree);
    return workspace;
  }

  async show(tree: string): Promise<string> {
    await this.worktree.detachAt(this.base.commit);
    await this.#files.restore(tree, this.#leftOut);
    return this.#shown = tree;
  }

  snapshot(alsoLeftOut: readonly string[] = []): Promise<string> {
    return this.#files.snapshot([...this.#leftOut, ...alsoLeftOut]);
  }

  async newcomers(): Promise<string[]> {
    const known = this.#leftOut;
    return (await this.#files.untracked()).filter((path) => !known.includes(path));
  }

  async setUp(signal: AbortSignal): Promise<CheckResult | undefined> {
    const missing = this.#provisioned ? undefined : await this.#provision(signal);
    if (missing) return missing;
    this.#provisioned = true;
    const setup = setupOf(this.feature.facts());
    const stamp = setup && `${setup.command}\n${await this.#manifests()}`;
    if (!setup || stamp === this.furnishing.stamp) return undefined;

    this.furnishing.stamp = undefined;
    const result = await runCheck(this.feature, setup, { cwd: this.dir, log: "setup", signal });
    for (const path of await this.newcomers()) this.furnishing.paths.add(path);
    // An install step may rewrite a lockfile, which is nobody's work.
    await this.show(this.#shown);
    if (!result.passed) return result;
    this.furnishing.stamp = stamp;
    return undefined;
  }

  /** Brings in what a checkout lacks: the files of `workspace.copy`, and the submodules. */
  async #provision(signal: AbortSignal): Promise<CheckResult | undefined> {
    const { home, project: { config: { workspace } } } = this.feature;
    for (const entry of workspace.copy) {
      const path = normalizeEntry(entry);
      if (!path || path === "." || !exists(join(home, path))) {
        const outcome = `failed: there is no "${entry}" inside ${home}`;
        return { name: "setup", command: "workspace.copy", passed: false, outcome, seconds: 0, output: "" };
      }
      // Never over a tracked file: the user's uncommitted edit of it is not the feature's.
      cpSync(join(home, path), join(this.dir, path), { recursive: true, dereference: true, force: false });
    }
    if (workspace.copy.length > 0) {
      for (const path of await this.newcomers()) this.furnishing.paths.add(path);
    }
    const command = await this.worktree.submoduleCommand();
    if (!command) return undefined;
    const step = { name: "setup", command, timeout: workspace.setup_timeout };
    const result = await runCheck(this.feature, step, { cwd: this.dir, log: "setup", signal });
    return result.passed ? undefined : result;
  }

  /** Names the content of every file on show that declares dependencies. */
  async #manifests(): Promise<string> {
    const { snapshots } = this.feature;
    const only = (files: Change[]): Change[] => files.filter(({ path }) => declaresDependencies(path));
    this.#baseManifests ??= only(await snapshots.files(this.base.tree));
    const files = [...this.#baseManifests, ...only(await snapshots.changes(this.base.tree, this.#shown))];
    return JSON.stringify([...new Map(files.map(({ path, object }) => [path, object]))].sort());
  }

  get #leftOut(): string[] {
    return leftOutOf(this.feature, this.feature.facts(), [...this.furnishing.paths]);
  }

  get #index(): string {
    return join(this.worktree.gitDir, "snapshot-index");
  }
}
