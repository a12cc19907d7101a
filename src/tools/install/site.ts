import { join, resolve } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { askGit } from "../../exec/git/git.ts";
import { findRepository, type Repository } from "../../exec/git/repository.ts";
import { exists, unlessMissing } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import { type KitName, MANIFESTS, type Mode, type Target, TARGETS } from "./layout.ts";

/** Where an installation is, or will be. */
export interface Site {
  root: string;
  mode: Mode;
  /** Undefined outside a git checkout. */
  repository: Repository | undefined;
}

/** A plugin lives in `dir` itself, and a local installation at the top of the checkout around it. */
export async function findSite(dir: string, wanted?: Mode): Promise<Site> {
  const info = unlessMissing(() => Deno.statSync(dir));
  if (!info && wanted === "plugin") return { root: resolve(dir), mode: wanted, repository: undefined };
  if (!info?.isDirectory) {
    throw new HarnessError("usage", `${dir} is not a folder`, { hint: "Name your project's folder" });
  }
  const folder = realPath(dir);
  const isCheckout = await askGit(folder, ["rev-parse", "--is-inside-work-tree"]) === "true";
  const repository = isCheckout ? await findRepository(folder) : undefined;
  const has = (name: KitName): boolean => exists(join(folder, MANIFESTS[name]));
  const mode = wanted ?? (has("plugin") && !TARGETS.some(has) ? "plugin" : "local");
  return { root: mode === "local" && repository ? repository.root : folder, mode, repository };
}

/** The kit for `target`, or every kit that the site can hold. The plugin serves two targets at once. */
export function kitsFor({ mode }: Site, target?: Target): KitName[] {
  if (mode === "local") return target ? [target] : [...TARGETS];
  if (target !== "pi") return ["plugin"];
  throw new HarnessError("usage", "The plugin is for Claude Code and Codex", {
    hint: "For Pi, run in the project: agent-harness init --target pi",
  });
}

export function installedKits(site: Site): KitName[] {
  return kitsFor(site).filter((name) => exists(join(site.root, MANIFESTS[name])));
}
