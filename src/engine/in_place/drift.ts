// Accounts for what has changed in the checkout while no agent was at work.
import { INTEGRATION } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { type Facts, footprintOf } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { hint, RUN } from "../../core/hint.ts";
import { hasWork } from "../../core/progress.ts";
import { oneLine } from "../../core/text.ts";
import { mayChange } from "../../core/writer.ts";
import { askGit, splitNul } from "../../exec/git/git.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import type { Feature } from "../feature/feature.ts";
import type { Checkout } from "../workspaces/checkout.ts";

export const pathsOf = (changes: readonly Change[]): string[] => changes.map(({ path }) => path);

export interface Drift {
  /** The changeset of the files. */
  changeset: string;
  /** The files that were found to be the user's just now. */
  newlyHeld: string[];
  /** The feature's files whose changes have been stashed or wiped. They are not taken for an edit. */
  missing: string[];
}

/**
 * Once a developer has worked, an edit to one of the feature's files joins it, and its final stages run again.
 * Any other change is the user's own, and stays out.
 */
export async function absorbDrift(checkout: Checkout): Promise<Drift> {
  const { feature, feature: { snapshots } } = checkout;
  const facts = feature.facts();
  const { accepted, base } = facts.progress;
  const [everything, held] = [await checkout.everything(), new Set(pathsOf(checkout.held))];
  const written = new Set(pathsOf(await snapshots.changes(base.tree, accepted)));
  const isUsers = (path: string): boolean =>
    held.has(path) || !hasWork(facts.progress) || !(written.has(path) || mayChange(facts, INTEGRATION, path));
  const isOpen = await openWork(feature, facts);
  checkout.hold(
    (await snapshots.changes(accepted, everything)).filter(({ path }) => isUsers(path) && !isOpen(path)),
  );

  const changeset = await checkout.withoutHeld(everything);
  const drift = (await snapshots.changes(accepted, changeset)).filter(({ path }) => !isOpen(path));
  const tree = await snapshots.overlay(accepted, drift);
  const missing = drift.length > 0 ? await missingWork(checkout, written, tree) : [];
  if (drift.length > 0 && missing.length === 0) {
    await feature.record({ type: "rewritten", tree, by: "checkout", files: pathsOf(drift) });
  }
  return { changeset, missing, newlyHeld: pathsOf(checkout.held).filter((path) => !held.has(path)) };
}

/** A person may take back one file on purpose. All of them at once, or into the stash, is an accident. */
async function missingWork(
  { feature, dir }: Checkout,
  written: Set<string>,
  tree: string,
): Promise<string[]> {
  const left = await feature.snapshots.changes(feature.facts().progress.base.tree, tree);
  const reverted = [...written.difference(new Set(pathsOf(left)))];
  if (reverted.length === 0 || left.length === 0) return reverted;
  const stashed = await askGit(dir, ["stash", "show", "--include-untracked", "--name-only", "-z"]);
  return splitNul(stashed ?? "").some((path) => reverted.includes(path)) ? reverted : [];
}

export function assertNoneMissing({ id }: Feature, { missing }: Drift): void {
  if (missing.length === 0) return;
  throw new HarnessError(
    "refusal",
    `The work of ${id} is gone from the checkout: ${oneLine(missing.join(", "), 300)}`,
    {
      hint: hint`If it was stashed: git stash pop. Otherwise a person runs agent-harness clear, and ${
        RUN.use(id)
      } brings it back`,
    },
  );
}

/** Tells the paths that an unfinished task answers for: its footprint, and what it wrote beyond that. */
async function openWork(feature: Feature, facts: Facts): Promise<(path: string) => boolean> {
  const open = [...facts.progress.tasks].flatMap(([task, { work }]) => work ? [{ task, work }] : []);
  const footprint = open.flatMap(({ task }) => footprintOf(facts, task));
  const written = await Promise.all(open.map(({ work }) => feature.snapshots.changes(work.from, work.tree)));
  const paths = new Set(pathsOf(written.flat()));
  return (path) => paths.has(path) || covers(footprint, path);
}

/** A task's work could not be told from the user's edit of the same file. */
export function assertNoClash(facts: Facts, dirty: readonly Change[]): void {
  const footprint = footprintOf(facts, INTEGRATION);
  const clashing = pathsOf(dirty).filter((path) => covers(footprint, path));
  if (clashing.length === 0) return;
  const files = oneLine(clashing.join(", "), 300);
  throw new HarnessError(
    "refusal",
    `The plan of ${facts.id} changes files that have uncommitted edits: ${files}`,
    {
      hint: "These edits are the user's, so ask them to set them aside (git stash push -u -- <files>); " +
        "then run this command again",
    },
  );
}
