// Lends worktrees to steps, one each. They live in the user's cache folder for as long as the pool does.
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../artifacts/signature.ts";
import type { Repository } from "../../git/repository.ts";
import { Worktree } from "../../git/worktree.ts";
import { listFolder } from "../../system/files.ts";
import { tryLock } from "../../system/lock.ts";
import { realPath } from "../../system/paths.ts";
import { homeFolder } from "../../system/platform.ts";
import type { Tenant, Workspace } from "./workspace.ts";
import { type Furnishing, WorktreeWorkspace } from "./worktree_workspace.ts";

interface Slot {
  folder: string;
  /** Keeps other processes out. A folder whose lock is free was left by a crash. */
  claim: Disposable;
  busy: boolean;
  furnishing: Furnishing;
  worktree?: Worktree;
  workspace?: WorktreeWorkspace;
  task?: string;
}

export interface Loan extends Disposable {
  workspace: Workspace;
}

export class WorktreePool implements AsyncDisposable {
  readonly #slots: Slot[] = [];

  private constructor(private readonly repository: Repository, private readonly folder: string) {}

  static async open(repository: Repository): Promise<WorktreePool> {
    const home = homeFolder();
    const cache = Deno.env.get("XDG_CACHE_HOME") ||
      (home ? join(home, ".cache") : Deno.env.get("TMPDIR") || "/tmp");
    const wanted = join(cache, "agent-harness", sha256(repository.commonDir).slice(0, 12));
    Deno.mkdirSync(dirname(wanted), { recursive: true, mode: 0o700 });
    const pool = new WorktreePool(repository, join(realPath(dirname(wanted)), basename(wanted)));
    for (const { name } of listFolder(pool.folder)) {
      using abandoned = pool.#claim(name);
      if (abandoned) await Worktree.removeUnder(repository, join(pool.folder, name));
    }
    return pool;
  }

  /** Prefers the worktree that already holds this task's files, then one that holds this feature's. */
  async borrow(feature: Tenant, task?: string): Promise<Loan> {
    const free = this.#slots.filter(({ busy }) => !busy);
    const own = free.filter(({ workspace }) => workspace?.feature === feature);
    const slot = own.find((slot) => slot.task === task) ?? own[0] ?? free[0] ?? this.#newSlot();
    Object.assign(slot, { busy: true, task });
    const giveBack = (): void => void (slot.busy = false);
    try {
      return { workspace: await this.#workspaceIn(slot, feature), [Symbol.dispose]: giveBack };
    } catch (error) {
      slot.worktree = undefined;
      giveBack();
      throw error;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { folder, claim } of this.#slots.splice(0)) {
      using _claim = claim;
      await Worktree.removeUnder(this.repository, folder);
    }
    // This fails, as it should, while another process has a worktree there.
    await Deno.remove(this.folder).catch(() => {});
  }

  async #workspaceIn(slot: Slot, feature: Tenant): Promise<Workspace> {
    const { commit } = feature.facts().progress.base;
    if (!slot.worktree?.isIntact) {
      Object.assign(slot, { workspace: undefined, furnishing: { paths: new Set() } });
      await Worktree.removeUnder(this.repository, slot.folder);
      // The same name as the user's folder, which some build tools take for the project's.
      slot.worktree = await Worktree.add(
        this.repository,
        join(slot.folder, basename(this.repository.root)),
        commit,
      );
    }
    if (slot.workspace?.feature === feature && slot.workspace.base.commit === commit) return slot.workspace;
    return slot.workspace = await WorktreeWorkspace.open(feature, slot.worktree, slot.furnishing);
  }

  #newSlot(): Slot {
    for (let number = 1;; number++) {
      const claim = this.#claim(String(number));
      if (!claim) continue;
      const slot = {
        folder: join(this.folder, String(number)),
        claim,
        busy: false,
        furnishing: { paths: new Set<string>() },
      };
      this.#slots.push(slot);
      return slot;
    }
  }

  #claim(name: string): Disposable | undefined {
    return tryLock(join(this.repository.stateDir, "slots", name));
  }
}
