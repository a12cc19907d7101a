// What a developer wrote that no tree can hold: an ignored file, a nested repository, an edit in a submodule.
// It is kept beside the journal, and goes back to them unless the set-up or the checks make it again.
import { Buffer } from "node:buffer";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import type { EntryOf } from "../../core/events.ts";
import { type Facts, footprintOf, tasksIn } from "../../core/facts.ts";
import { covers, declaresDependencies } from "../../core/footprint.ts";
import { isToolOutput } from "../../core/tool_output.ts";
import { walk } from "../../exec/workspaces/supplied_files.ts";
import { exists, remove, unlessMissing } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import type { Feature } from "../feature/feature.ts";
import type { Checkout } from "./checkout.ts";
import type { Clone } from "./clone.ts";

type Work = Pick<EntryOf<"worked">, "task" | "attempt" | "leftovers">;

export interface Leftovers {
  dir: string;
  paths: string[];
}

/** The journal names no more than these. All are kept. */
const MOST_LEFTOVERS = 200;

/** Among what a workspace was given, the files that tools rewrite as they run, and those of them that they do not. */
const STATE = /(?:^|\/)\.[^/]*\/|\/\.[^/]*$|\.pyc$/;
const CODE_AMONG_STATE = /(?:^|\/)(?:\.venv\/.*\/site-packages\/.*\.py|\.pnpm\/.*\.[cm]?js|\.env[^/]*)$/;

/** Call it after the snapshot of the developer's files, which is `tree`. */
export async function leftoversIn(
  clone: Clone,
  task: string,
  from: string,
  tree: string,
): Promise<Leftovers> {
  const { dir, supplied, owner, submodules } = clone;
  const facts = owner.facts();
  // With a new manifest, what was installed is meant to differ.
  const hasInstalled = (await owner.snapshots.changes(from, tree)).some(({ path }) =>
    declaresDependencies(path)
  );
  const found: string[] = [];
  walk(dir, await clone.untracked(), (path, info) => {
    const source = supplied.sourceOf(path);
    if (source?.kind === "folder") return !(hasInstalled && isToolOutput(fromSource(`${path}/`, submodules)));
    if (source?.kind === "file" && info.isFile) {
      const isState = STATE.test(path) && !CODE_AMONG_STATE.test(path) || source.madeIn;
      if (!isState && !supplied.isIntact(path, info) && !isSame(source.from, join(dir, path))) {
        found.push(path);
      }
      return false;
    }
    return !source && sort(facts, task, dir, path, info, found, submodules);
  });
  return { dir, paths: found.filter((path) => !covers(owner.ownPaths, path)) };
}

/** The same in a checkout, where only what is new in the task's footprint can be told from the user's own. */
export async function leftoversInCheckout(checkout: Checkout, task: string): Promise<Leftovers> {
  const { dir, feature } = checkout;
  const facts = feature.facts();
  const first = facts.progress.calls.values().find(({ started }) => started.task === task)?.started;
  const since = new Date(
    first?.at ?? feature.entries().findLast(({ type }) => type === "activated")?.at ?? 0,
  );
  const found: string[] = [];
  walk(dir, await checkout.untracked(), (path, info) => sort(facts, task, dir, path, info, found));
  const isTasks = (path: string): boolean =>
    covers(footprintOf(facts, task), path) &&
    !covers([...feature.ownPaths, ...feature.project.config.workspace.copy], path) &&
    (Deno.lstatSync(join(dir, path)).mtime ?? since) >= since;
  return { dir, paths: found.filter(isTasks) };
}

/** Adds the path to `found` if somebody may have written it. Returns whether to look inside. */
function sort(
  facts: Facts,
  task: string,
  dir: string,
  path: string,
  info: Deno.FileInfo,
  found: string[],
  submodules: string[] = [],
): boolean {
  const name = info.isDirectory ? `${path}/` : path;
  const planned = tasksIn(facts, task).flatMap(({ footprint }) => footprint);
  const isPlanned = planned.some((entry) => entry === path || entry.startsWith(name) && info.isDirectory);
  const sources = [...submodules, ...planned.filter((entry) => entry.endsWith("/") && isToolOutput(entry))];
  if (isToolOutput(fromSource(name, sources)) && !isPlanned || name.endsWith("/.git/")) return false;
  if (info.isDirectory && !exists(join(dir, path, ".git"))) return true;
  if (info.isDirectory || info.isFile || info.isSymlink) found.push(name);
  return false;
}

/** The path from the first of these folders that holds it. Such a folder is source, even if it is called `vendor/`. */
function fromSource(path: string, folders: string[]): string {
  return path.slice(folders.find((folder) => path.startsWith(folder))?.length);
}

/** Returns those that the journal is to name. */
export function keepLeftovers(feature: Feature, work: Work, { dir, paths }: Leftovers): string[] | undefined {
  for (const path of paths) copy(join(dir, path), join(folderOf(feature, work), path));
  return paths.length > 0 ? paths.slice(0, MOST_LEFTOVERS) : undefined;
}

/** So that the next attempt can move them where a commit can carry them. */
export function restoreLeftovers(feature: Feature, work: Work | undefined, { dir }: Clone): void {
  if (!work?.leftovers) return;
  for (const path of work.leftovers) {
    const [kept, target] = [join(folderOf(feature, work), path), join(dir, path)];
    if (exists(kept) && realPath(dirname(target)) === dirname(target)) copy(kept, target);
  }
}

/** Those that are still missing once the checks have run in `room`. With no room, all of them. */
export function droppedWork(
  feature: Feature,
  work: Work | undefined,
  room?: Clone,
): { file: string; detail: string }[] {
  if (!work) return [];
  const folder = folderOf(feature, work);
  const isMadeAgain = (path: string): boolean => {
    const info = room && unlessMissing(() => Deno.lstatSync(join(room.dir, path)));
    return !!room && !!info &&
      (!room.supplied.isIntact(path, info) || isSame(join(folder, path), join(room.dir, path)));
  };
  return (work.leftovers ?? []).filter((path) => !isMadeAgain(path)).map((file) => ({
    file,
    detail: file.endsWith("/")
      ? `This is a git repository of its own, which no commit can carry. Delete its .git. A copy is kept in ${folder}`
      : "No commit can carry this: git ignores it, or it belongs to a submodule or to what was installed. " +
        `If the change needs it, put it where git tracks it; if not, take it back. A copy is kept in ${folder}`,
  }));
}

function folderOf({ dir }: Feature, { task, attempt }: Work): string {
  return join(dir, "leftovers", `${task}.${attempt}`);
}

function copy(from: string, to: string): void {
  const isFolder = Deno.lstatSync(from.replace(/\/$/, "")).isDirectory;
  remove(to);
  cpSync(from, to, {
    recursive: isFolder,
    verbatimSymlinks: true,
    filter: (path) => !Deno.lstatSync(path).isSocket && !Deno.lstatSync(path).isFifo,
  });
}

function isSame(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) => unlessMissing(() => Deno.readFileSync(path)));
  return !!first && !!second && Buffer.compare(first, second) === 0;
}
