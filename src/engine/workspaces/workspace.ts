import { type Facts, plannedTasks } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { isToolOutput } from "../../core/tool_output.ts";
import type { Feature } from "../feature/feature.ts";

/** Whoever a workspace serves: a feature, or a stand-in for one whose commit is being checked again. */
export type Owner = Pick<
  Feature,
  "project" | "home" | "branch" | "snapshots" | "ownPaths" | "facts" | "liveLog"
>;

/** The files on which an agent works: a private clone, or in place the user's checkout. */
export interface Workspace {
  readonly dir: string;
  /** Makes the files those of `tree`, as far as this kind may, and returns the tree that they then are. */
  show(tree: string): Promise<string>;
  /** The changeset of the files as they are. */
  snapshot(): Promise<string>;
}

/** What a snapshot passes by: the harness's own files, and what tools leave that no task plans to write. */
export function leftOutOf(owner: Owner, facts: Facts, supplied: readonly string[] = []): string[] {
  const entries = plannedTasks(facts).flatMap((task) => task.footprint);
  const isPlanned = (path: string): boolean =>
    entries.some((entry) => path.endsWith("/") ? `${entry}/`.startsWith(path) : entry === path);
  // A developer may well add to a folder that a check has made. Its files are listed too, and those stay out.
  const mayHoldWork = (path: string): boolean =>
    path.endsWith("/") && covers(entries, path) && !isToolOutput(path);
  const byproducts = facts.progress.byproducts.filter((path) => !mayHoldWork(path));
  return [...owner.ownPaths, ...[...byproducts, ...supplied].filter((path) => !isPlanned(path))];
}
