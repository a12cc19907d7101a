// What a feature does to the project's dependencies, against its base commit.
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
  await feature.record({ type: "baselined", dependencies: await read(feature, facts.progress.base.tree) });
}

export async function changesIn(feature: Feature, tree: string): Promise<DependencyChange[]> {
  const base = feature.facts().progress.base.tree;
  const changed = (await feature.snapshots.changes(base, tree)).map(({ path }) => path);
  if (manifestsAmong(changed, feature.project.config.versioning.manifests).length === 0) return [];
  return dependencyChanges(await read(feature, base), await read(feature, tree, changed));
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

async function read(
  { snapshots, project }: Feature,
  tree: string,
  changed?: string[],
): Promise<Dependencies> {
  return await readDependencies(await snapshots.tree(tree), project.config.versioning.manifests, changed);
}
