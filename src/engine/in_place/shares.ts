// Divides what a wave has changed among its tasks. A stray change is reported, and never undone for anyone.
import { basename, join } from "node:path";
import { footprintOf } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { taskProgress } from "../../core/progress.ts";
import { oneLine, shellWord } from "../../core/text.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import type { Assignment } from "../calls/assignment.ts";
import type { Feature } from "../feature/feature.ts";
import type { Checkout } from "../workspaces/checkout.ts";
import { pathsOf } from "./drift.ts";

export interface Author {
  assignment: Assignment;
  /** What it ran, by which a write outside every footprint is laid to the right task. A host with no hooks does not say. */
  commands: string[] | undefined;
}

/** For each author, the files as if it had worked alone. */
export async function shareOut(checkout: Checkout, authors: Author[]): Promise<string[]> {
  const { feature, feature: { snapshots } } = checkout;
  const facts = feature.facts();
  const everything = await checkout.everything();
  const tree = await checkout.withoutHeld(everything);
  const [first] = authors;
  if (first?.assignment.step.kind !== "implement") return authors.map(() => tree);

  await reportHeld(checkout, everything, authors);
  const { from, shown } = first.assignment;
  const fresh = new Set(pathsOf(await snapshots.changes(shown, tree)));
  const earlier = await Promise.all(
    authors.map(async (author) => pathsOf(await straysOf(feature, taskOf(author), tree))),
  );
  const authorOf = ({ path }: Change): Author | undefined =>
    authors.find((author) => covers(footprintOf(facts, taskOf(author)), path)) ??
      authors.find((_, index) => earlier[index]?.includes(path)) ??
      (fresh.has(path)
        ? suspect(authors, path) ?? authors.find(({ commands }) => commands?.length !== 0)
        : undefined);
  const shares = Map.groupBy(await snapshots.changes(from, tree), authorOf);
  return await Promise.all(authors.map((author) => snapshots.overlay(from, shares.get(author) ?? [])));
}

/** Tells a retry how to take back what its last attempt wrote outside the footprint. */
export async function strayNotice(feature: Feature, task: string, tree: string): Promise<string> {
  const strays = await straysOf(feature, task, tree);
  if (strays.length === 0) return "";
  const patch = await savePatch(feature, await feature.snapshots.overlay(tree, strays), tree);
  return `\n# Still changed, outside your footprint\n\n${oneLine(pathsOf(strays).join(", "), 1000)}\n\n` +
    `The task fails again while they are. Put them back first, from the top of the repository:\n\n` +
    `${reversal(patch)}\n`;
}

/** The changes that would take the task's earlier strays back out of `tree`. */
async function straysOf(feature: Feature, task: string, tree: string): Promise<Change[]> {
  const facts = feature.facts();
  const { work } = taskProgress(facts.progress, task);
  if (!work) return [];
  const footprint = footprintOf(facts, task);
  const written = new Set(pathsOf(await feature.snapshots.changes(work.from, work.tree)));
  return (await feature.snapshots.changes(tree, facts.progress.accepted))
    .filter(({ path }) => written.has(path) && !covers(footprint, path));
}

/** The user may well go on editing their own files, so a change is a task's only if it named the file. */
async function reportHeld({ feature, held }: Checkout, everything: string, authors: Author[]): Promise<void> {
  const before = await feature.snapshots.overlay(everything, held);
  const changed = pathsOf(await feature.snapshots.changes(before, everything));
  if (changed.length === 0) return;
  const patch = await savePatch(feature, before, everything);
  const message =
    `Your own uncommitted files changed while developers worked: ${oneLine(changed.join(", "), 300)}. ` +
    `They stay out of the commit. If that was not you, undo it with: ${reversal(patch)}`;
  await feature.record(
    { type: "warned", message },
    ...[...Map.groupBy(changed, (path) => suspect(authors, path))]
      .flatMap(([author, files]) =>
        author ? [{ type: "strayed", task: taskOf(author), files } as const] : []
      ),
  );
}

/** The patch outlives the feature, so that whatever it is used to undo can be had back. */
async function savePatch({ dir, snapshots }: Feature, from: string, to: string): Promise<string> {
  const path = join(dir, `stray-${from.slice(0, 7)}-${to.slice(0, 7)}.patch`);
  await snapshots.savePatch(from, to, path);
  return path;
}

function reversal(patch: string): string {
  return `git apply -R ${shellWord(patch)}`;
}

function suspect(authors: Author[], path: string): Author | undefined {
  return authors.find(({ commands }) => commands?.some((command) => command.includes(basename(path))));
}

function taskOf({ assignment }: Author): string {
  return assignment.step.task ?? "";
}
