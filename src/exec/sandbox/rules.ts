// Turns a policy into what may be done where, in terms that any sandbox can render.
import { basename, dirname, join, resolve } from "node:path";
import type { Config } from "../../core/config.ts";
import type { Repository } from "../git/repository.ts";
import { exists, listFolder, readText } from "../system/files.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { cacheFolder, expandHome, keysFolder, USER_FOLDER, workspaceRoot } from "../places.ts";
import type { Policy } from "../policy.ts";
import { type Environment, temporaryFolders, toolCaches, toolSettings } from "./caches.ts";

export type Access = "write" | "read" | "none";

/** Holds for a real path and all below it, down to the next rule. */
export interface Rule {
  path: string;
  access: Access;
  /** The place has to be there while the process runs, though it may not be yet. */
  needed?: boolean;
}

/** Outermost first, starting with `/`. Each rule differs from the one around it. */
export function rulesFor(
  policy: Policy,
  { repository, config }: { repository: Repository; config: Config },
  env: Environment,
): Rule[] {
  const { root, commonDir, stateDir } = repository;
  const workspaces = workspaceRoot(root, config);
  const hidden = [
    ...rules("none", [keysFolder(), cacheFolder(), workspaces, stateDir], { needed: true }),
    // A run with another TMPDIR keeps its workspaces in one of these.
    ...rules("none", temporaryFolders(env).map((folder) => join(folder, USER_FOLDER)).filter(exists)),
    ...rules(policy.kind === "setup" ? "read" : "none", logins(env)),
  ];
  const sealed = [...rules("read", [commonDir, installFolder()]), ...hidden];
  const checkouts = rules("read", checkoutsOf(repository))
    .filter(({ path }) => !hidden.some((rule) => isWithin(path, rule.path)));
  const outside = (places: Rule[]) => ({ path }: Rule) => !places.some((rule) => isWithin(path, rule.path));

  const { common, present } = toolCaches(env);
  const configured = config.sandbox.writable.map((path) => resolve(root, expandHome(path)));
  const workspace = policy.workspace === undefined ? [] : [realPath(policy.workspace)];
  // The folder around a workspace holds its links to the checkout's siblings.
  const slot = workspace.map(dirname).filter((path) => isWithin(dirname(path), workspaces));

  // Of two rules for one path, the later wins.
  return outermostFirst([
    { path: "/", access: policy.kind === "custom_agent" ? "write" : "read" },
    // These may lie inside the checkout, as when that is the home folder.
    ...rules("write", [...temporaryFolders(env), ...present]).filter(outside(sealed)),
    ...rules("write", common, { needed: true }).filter(outside(sealed)),
    ...policy.kind === "custom_agent" ? [] : rules("read", toolSettings(env), { needed: true }),
    ...rules("write", configured, { needed: true }).filter(outside([...sealed, ...checkouts])),
    ...checkouts,
    ...sealed,
    ...rules("read", slot),
    ...rules("write", workspace),
    ...rules("read", policy.readable ?? [], { needed: true }),
    ...rules("write", policy.writable ?? [], { needed: true }),
    ...rules("none", policy.hidden ?? []),
  ]);
}

export function accessTo(path: string, rules: Rule[]): Access | undefined {
  return rules.findLast((rule) => isWithin(path, rule.path))?.access;
}

/** The writable folders above a protected place. Renaming one would carry that place out of its rule's reach. */
export function foldersToPin(rules: Rule[]): string[] {
  const above = (path: string): string[] =>
    dirname(path) === "/" ? [] : [...above(dirname(path)), dirname(path)];
  const folders = rules.filter(({ access }) => access !== "write").flatMap(({ path }) => above(path));
  return [...new Set(folders)].filter((folder) => accessTo(folder, rules) === "write");
}

/** What would let a process push, or act on GitHub, as the user. */
export function logins(env: Environment): string[] {
  const gh = env.GH_CONFIG_DIR || join(env.XDG_CONFIG_HOME || "~/.config", "gh");
  return ["~/.ssh", gh].map(expandHome);
}

function rules(access: Access, paths: string[], options?: Pick<Rule, "needed">): Rule[] {
  return paths.flatMap((path) => {
    try {
      return [{ path: realPath(path), access, ...options }];
    } catch (error) {
      // What the harness cannot reach, its children cannot either.
      if (error instanceof Deno.errors.PermissionDenied) return [];
      throw error;
    }
  });
}

function outermostFirst(given: Rule[]): Rule[] {
  const byPath = new Map(given.map((rule) => [rule.path, rule]));
  const kept: Rule[] = [];
  for (const rule of [...byPath.values()].sort((a, b) => a.path.length - b.path.length)) {
    if (accessTo(rule.path, kept) !== rule.access) kept.push(rule);
  }
  return kept;
}

/** The user's checkout, and every other worktree of its repository. */
function checkoutsOf({ root, commonDir }: Repository): string[] {
  const linked = listFolder(join(commonDir, "worktrees")).flatMap(({ name }) => {
    const record = join(commonDir, "worktrees", name);
    const gitFile = readText(join(record, "gitdir"))?.trim();
    return gitFile ? [dirname(resolve(record, gitFile))] : [];
  });
  return [root, ...basename(commonDir) === ".git" ? [dirname(commonDir)] : [], ...linked];
}

function installFolder(): string {
  if (Deno.build.standalone) return Deno.execPath();
  return resolve(import.meta.dirname ?? "", import.meta.url.endsWith(".ts") ? "../../.." : "..");
}
