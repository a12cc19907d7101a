import type { CheckResult } from "../../core/events.ts";
import { type Facts, plannedTasks } from "../../core/facts.ts";
import type { Change } from "../../git/snapshots.ts";
import type { Feature } from "../feature.ts";

/** Whoever a workspace serves: a feature, or a stand-in for one whose commit is being checked again. */
export type Tenant = Pick<Feature, "project" | "home" | "snapshots" | "ownPaths" | "facts" | "liveLog">;

/** The files on which a step runs. Each front brings its own kind. */
export interface Workspace {
  readonly dir: string;
  /** The user's own uncommitted files, which are there but in no snapshot. */
  readonly held?: readonly Change[];
  /** Set for the user's own checkout, which shows no tree but its own. It makes these changes on request. */
  take?(changes: readonly Change[]): Promise<void>;
  /** Makes the files those of `tree`, as far as this kind may, and returns the tree that they then are. */
  show(tree: string): Promise<string>;
  /** Readies the files on show for running the project's commands. Returns the step that failed, if one did. */
  setUp(signal: AbortSignal): Promise<CheckResult | undefined>;
  /** The changeset of the files as they are. */
  snapshot(alsoLeftOut?: readonly string[]): Promise<string>;
  /** The untracked paths that have appeared since the last snapshot. */
  newcomers(): Promise<string[]>;
}

/** What a snapshot passes by: the harness's own files, and what checks leave that no task plans to write. */
export function leftOutOf(feature: Tenant, facts: Facts, fromSetUp: readonly string[] = []): string[] {
  return [...feature.ownPaths, ...unplanned(facts, [...facts.progress.byproducts, ...fromSetUp])];
}

function unplanned(facts: Facts, paths: readonly string[]): string[] {
  const entries = paths.length > 0 ? plannedTasks(facts).flatMap((task) => task.footprint) : [];
  return paths.filter((path) =>
    !entries.some((entry) => path.endsWith("/") ? `${entry}/`.startsWith(path) : entry === path)
  );
}
