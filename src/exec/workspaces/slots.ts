// The folders that hold workspaces, one each. A process claims one with a lock, and removes it when done.
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../core/documents/signature.ts";
import type { Config } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import type { Repository } from "../git/repository.ts";
import { listFolder, remove } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { pathWithin } from "../system/paths.ts";
import { workspaceRoot } from "../places.ts";

export interface Slot extends Disposable {
  /** The paths of all slots are of one length, so that one can replace another even in a binary file. */
  folder: string;
  /** The workspace. It is named as the checkout is, which some build tools take for the project's name. */
  dir: string;
}

const MOST_SIBLINGS = 1000;

export function claimSlot(repository: Repository, config: Config): Slot {
  const parent = slotsIn(privateRoot(repository, config), repository);
  clearDeadSlots(repository, config);
  for (let number = 1;; number++) {
    const folder = join(parent, String(number).padStart(3, "0"));
    const held = lock(repository, basename(folder));
    if (!held) continue;
    const dir = join(folder, basename(repository.root).replace(/^\.+/, "") || "project");
    Deno.mkdirSync(dir, { recursive: true });
    linkSiblings(repository.root, dir);
    return {
      folder,
      dir,
      [Symbol.dispose]() {
        using _held = held;
        remove(folder);
        // This fails, as it should, while another slot is in use.
        Deno.remove(parent).catch(() => {});
      },
    };
  }
}

/** Removes those whose process has died. */
export function clearDeadSlots(repository: Repository, config: Config): void {
  const parent = slotsIn(workspaceRoot(repository.root, config), repository);
  for (const { name } of listFolder(parent)) {
    using leftByCrash = lock(repository, name);
    if (leftByCrash) remove(join(parent, name));
  }
}

function slotsIn(root: string, { stateDir }: Repository): string {
  return join(root, sha256(stateDir).slice(0, 12));
}

function lock({ stateDir }: Repository, slot: string): Disposable | undefined {
  return tryLock(join(stateDir, "slots", slot));
}

function privateRoot({ root: checkout }: Repository, config: Config): string {
  const root = workspaceRoot(checkout, config);
  const refuse = (cause: string): never => {
    throw new HarnessError("operational", `Cannot keep workspaces in ${root}, which ${cause}`, {
      hint: "Name another folder as workspace.root in harness.config.json",
    });
  };
  if (pathWithin(checkout, root) !== undefined) refuse("is inside the checkout");
  Deno.mkdirSync(root, { recursive: true, mode: 0o700 });
  if (Deno.uid() !== null && Deno.statSync(root).uid !== Deno.uid()) refuse("belongs to another user");
  return root;
}

/** So that `../sibling` means in the workspace what it means in the checkout. */
function linkSiblings(checkout: string, workspace: string): void {
  // Node would find packages there that the project does not declare.
  const own = [basename(checkout), basename(workspace), ".git", "node_modules"];
  const siblings = listFolder(dirname(checkout)).filter(({ name }) => !own.includes(name));
  // Windows lets few users make links.
  for (const { name } of Deno.build.os === "windows" ? [] : siblings.slice(0, MOST_SIBLINGS)) {
    Deno.symlinkSync(join(dirname(checkout), name), join(dirname(workspace), name));
  }
}
