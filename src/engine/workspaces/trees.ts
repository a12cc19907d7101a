// How a task's work becomes part of the feature's tree. Only what its footprint covers ever does.
import type { Facts } from "../../core/facts.ts";
import { taskProgress } from "../../core/progress.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { mayChange } from "../../core/writer.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import type { Feature } from "../feature/feature.ts";

/** The changes of the task's latest attempt, less any that strayed. */
export async function workOf({ snapshots }: Feature, facts: Facts, task: string): Promise<Change[]> {
  const { work } = taskProgress(facts.progress, task);
  if (!work) return [];
  return (await snapshots.changes(work.from, work.tree)).filter(({ path }) => mayChange(facts, task, path));
}

/** The tree `onto` with the task's work in it, less any file that a revised plan let another task finish first. */
export async function withWork(feature: Feature, facts: Facts, task: string, onto: string): Promise<string> {
  const { work } = taskProgress(facts.progress, task);
  const overtaken = new Set(
    (await feature.snapshots.changes(work?.from ?? onto, onto)).map(({ path }) => path),
  );
  const own = (await workOf(feature, facts, task)).filter(({ path }) => !overtaken.has(path));
  const unchanged = work?.from === onto &&
    own.length === (await feature.snapshots.changes(onto, work.tree)).length;
  return unchanged ? work.tree : await feature.snapshots.overlay(onto, own);
}

/** The tree of the feature's last commit, or of its base. */
export function committedTree(feature: Feature): Promise<string> {
  return feature.snapshots.treeWithout(lastCommitOf(feature.facts().progress).commit, feature.ownPaths);
}

/** The accepted tree with the latest attempt of every unfinished task. */
export async function workedTree(feature: Feature): Promise<string> {
  const facts = feature.facts();
  const unfinished = await Promise.all(
    facts.progress.tasks.keys().map((task) => workOf(feature, facts, task)),
  );
  return await feature.snapshots.overlay(facts.progress.accepted, unfinished.flat());
}

/** The tree less those of the tester's files that have joined it. */
export function withoutTests(feature: Feature, tree: string): Promise<string> {
  return feature.snapshots.overlay(
    tree,
    feature.facts().progress.tester.joined.files.map((file) => ({ ...file, mode: "000000" })),
  );
}
