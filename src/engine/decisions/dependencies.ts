// What a feature does to the project's dependencies, against its base commit.
import { HarnessError } from "../../core/error.ts";
import type { Tree } from "../../core/tree.ts";
import { isVersioned, unacknowledged } from "../../core/version.ts";
import {
  type Dependencies,
  type DependencyChange,
  dependencyChanges,
  manifestsAmong,
  readDependencies,
} from "../../tools/versioning/dependencies.ts";
import { assertOpen, decide, resumption } from "./decide.ts";
import type { Feature } from "../feature/feature.ts";

/** Records the base's dependencies, for people to read. Comparisons always go back to the commit. */
export async function baselineDependencies(feature: Feature): Promise<void> {
  const facts = feature.facts();
  if (!isVersioned(facts) || facts.progress.dependencies) return;
  const base = await feature.snapshots.tree(facts.progress.base.tree);
  await feature.record({ type: "baselined", dependencies: await read(feature, base, []) });
}

export async function changesIn(feature: Feature, tree: string): Promise<DependencyChange[]> {
  const { snapshots } = feature;
  const base = feature.facts().progress.base.tree;
  const changed = (await snapshots.changes(base, tree)).map(({ path }) => path);
  if (manifestsAmong(changed, feature.project.config.versioning.manifests).length === 0) return [];
  const before = await read(feature, await snapshots.tree(base), []);
  return dependencyChanges(before, await read(feature, await snapshots.tree(tree), changed));
}

/** Returns what it acknowledged: the major changes in `tree` that were not yet. */
export async function acknowledgeDependencies(
  feature: Feature,
  tree: string,
  by?: string,
): Promise<string[]> {
  assertOpen(feature.facts());
  const changes = unacknowledged(feature.facts(), await changesIn(feature, tree));
  if (changes.length === 0) return [];
  await decide(feature, { by }, (facts, { by }) => [
    { type: "deps_acknowledged", by, changes },
    ...facts.progress.parked?.park.kind === "dependencies" ? resumption(facts, by) : [],
  ]);
  return changes;
}

/** A manifest that does not parse, such as a template, is passed over unless the feature has changed it. */
async function read(feature: Feature, tree: Tree, changed: string[]): Promise<Dependencies> {
  try {
    return await readDependencies(tree, feature.project.config.versioning.manifests);
  } catch (error) {
    const culprit = error instanceof HarnessError &&
      tree.paths.find((path) => error.message.startsWith(`${path}:`) || error.message.includes(` ${path}:`));
    if (!culprit || changed.includes(culprit)) throw error;
    return await read(feature, { ...tree, paths: tree.paths.filter((path) => path !== culprit) }, changed);
  }
}
