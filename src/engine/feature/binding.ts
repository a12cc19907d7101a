// What ties a feature to a checkout: one small file beside its journal, and a marker that leads to it.
// Every tool call is decided from this file first, so nothing here loads a library.
import { join, relative, resolve } from "node:path";
import type { Config } from "../../core/config.ts";
import type { AgentStep } from "../../core/stages/stage.ts";
import type { Writer } from "../../core/write_gates.ts";
import { MARKER, MARKER_PREFIX } from "../../tools/install/hook_lines.ts";
import { exists, readText, remove, writeAtomic } from "../../exec/system/files.ts";

/** What the gates on a tool call need to know, in a checkout or in one of the loop's workspaces. */
export interface Guard {
  v: 1;
  feature: string;
  /** The real path of the files that are guarded. */
  root: string;
  calls: OpenCall[];
  /** Set by the loop, to the file from which it takes the rulings. Every tool call is then the one call's. */
  rulings?: string;
}

export interface Binding extends Guard {
  /** The feature's private folder. */
  dir: string;
  /** The client session that orchestrates. With none, a host does, and is every agent itself. */
  session?: string;
  /** Set for a quick task that the orchestrator does itself. It stands for every tool call of the session. */
  solo?: OpenCall;
  /** The steps of this wave that have yet to be dispatched. */
  offered: AgentStep[];
  nudge: Config["retrieval_nudge"];
  /** How many entries the journal had when `next` last reported its warnings. */
  told?: number;
  /** What `clear` puts back: the branch or commit that was checked out, and another tool's marker. */
  before: {
    head: string;
    marker?: string;
    /** Set if the branch that was chosen for the feature was there already. */
    hadBranch?: boolean;
  };
}

export interface OpenCall extends Writer {
  call: string;
  step: AgentStep;
  /** The client's names for the dispatch, for the type of its subagent and for the subagent itself. */
  ticket?: string;
  agentType?: string;
  agentId?: string;
  /** It has ended, and is judged once the rest of its wave has. */
  hasEnded?: boolean;
}

/** Holds the binding and all else that lasts only as long as it does. */
export function inPlaceDir(featureDir: string): string {
  return join(featureDir, "in_place");
}

/** The binding that the marker of this checkout leads to. */
export function markedBinding(root: string): Binding | undefined {
  const marker = readText(join(root, MARKER));
  const dir: unknown = marker?.startsWith(MARKER_PREFIX) && JSON.parse(marker).dir;
  if (typeof dir !== "string") return undefined;
  const binding = storedBinding(resolve(root, dir));
  // The repository may have been moved or copied since.
  return binding && { ...binding, root, dir: resolve(root, dir) };
}

/** In a repository that has been moved or copied, it never names a checkout of the original. */
export function readBinding(dir: string): Binding | undefined {
  const stored = storedBinding(dir);
  if (!stored || stored.dir === dir) return stored;
  const inside = relative(stored.root, stored.dir);
  if (dir.endsWith(`/${inside}`)) return { ...stored, dir, root: dir.slice(0, -inside.length - 1) };
  // A linked worktree stays with the original, if that is still there.
  return exists(stored.dir) ? undefined : { ...stored, dir };
}

function storedBinding(dir: string): Binding | undefined {
  const text = readText(join(inPlaceDir(dir), "binding.json"));
  return text === undefined ? undefined : { dir, ...JSON.parse(text) };
}

/** The checkout in which the feature is active, if it is. */
export function activeRoot(featureDir: string): string | undefined {
  const root = readBinding(featureDir)?.root;
  return root && exists(join(root, ".git")) ? root : undefined;
}

/** Also restores the marker, which `git clean -x` removes. */
export function writeBinding(binding: Binding): void {
  const { v, feature, root, dir } = binding;
  writeAtomic(join(inPlaceDir(dir), "binding.json"), JSON.stringify(binding));
  const marker = `${JSON.stringify({ v, feature, dir: relative(root, dir) })}\n`;
  if (readText(join(root, MARKER)) !== marker) writeAtomic(join(root, MARKER), marker);
}

export function removeBinding({ root, dir, before }: Binding): void {
  if (before.marker === undefined) remove(join(root, MARKER));
  else writeAtomic(join(root, MARKER), before.marker);
  remove(inPlaceDir(dir));
}

export function runningCalls({ calls }: Guard): OpenCall[] {
  return calls.filter(({ hasEnded }) => !hasEnded);
}

/** Something that happens once in a session: a hook was heard from, or a search was steered to the graph. */
type Flag = "heard" | "nudged";

export function hasFlag({ dir }: Binding, flag: Flag, session: string): boolean {
  return exists(flagPath(dir, flag, session));
}

/** Returns whether this was the first time, which is true for only one of several processes. */
export function raiseFlag(binding: Binding, flag: Flag, session: string): boolean {
  if (hasFlag(binding, flag, session)) return false;
  try {
    Deno.openSync(flagPath(binding.dir, flag, session), { createNew: true, write: true }).close();
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  }
}

function flagPath(dir: string, flag: Flag, session: string): string {
  return join(inPlaceDir(dir), `${flag}-${encodeURIComponent(session)}`);
}

/** Notes a file that another session edits, so that it is not taken for the feature's work. */
export function noteForeignEdit({ dir }: Binding, path: string): void {
  Deno.writeTextFileSync(join(inPlaceDir(dir), "foreign"), `${path}\0`, { append: true });
}

export function foreignEdits(featureDir: string): string[] {
  return [...new Set(readText(join(inPlaceDir(featureDir), "foreign"))?.split("\0").slice(0, -1))];
}
