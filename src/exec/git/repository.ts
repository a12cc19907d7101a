import { join, resolve } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { exists, isFile, readText } from "../system/files.ts";
import { tryGit } from "./git.ts";

export interface Repository {
  /** The top of the checkout that the user is in. */
  root: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** Where the harness keeps what is not for people: journals, locks, snapshots and caches. */
  stateDir: string;
}

export async function findRepository(from: string): Promise<Repository> {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const { ok, stdout, stderr } = await tryGit(from, args);
  const [root, commonDir] = stdout.split("\n");
  if (!ok || !root || !commonDir) {
    throw new HarnessError("operational", `Cannot find a git checkout at ${from}: ${stderr.trim()}`, {
      hint: exists(from)
        ? "Run this inside your project, or start one with: git init"
        : "Name your project's folder, or run this inside it with none",
    });
  }
  return { root, commonDir, stateDir: `${commonDir}/agent-harness` };
}

/** False for the checkout that this repository was copied from, which its state may still name. */
export function isCheckoutOf({ root, commonDir, stateDir }: Repository, folder: string): boolean {
  if (folder === root || join(folder, ".git") === commonDir || folder.startsWith(`${stateDir}/`)) return true;
  const isLinked = isFile(join(folder, ".git"));
  const gitDir = isLinked && readText(join(folder, ".git"))?.match(/^gitdir: (.+)/)?.[1];
  return !!gitDir && `${resolve(folder, gitDir)}/`.startsWith(`${commonDir}/`);
}
