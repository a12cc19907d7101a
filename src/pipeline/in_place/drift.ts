// Accounts for what has changed in the checkout while no agent was at work.
import { INTEGRATION } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import { type Facts, footprintOf } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { hasWork } from "../../core/progress.ts";
import { oneLine } from "../../core/text.ts";
import { isPolicyFile } from "../../core/write_gates.ts";
import type { Change } from "../../git/snapshots.ts";
import type { Feature } from "../feature.ts";
import type { Checkout } from "./checkout.ts";

export const pathsOf = (changes: readonly Change[]): string[] => changes.map(({ path }) => path);

/**
 * Until a developer has worked, a change is the user's own and stays out, as one to the policy always does.
 * Any other joins the feature, whose final stages then run again. Returns the changeset of the files.
 */
export async function absorbDrift(
  checkout: Checkout,
  isWanted: (path: string) => boolean = () => true,
): Promise<string> {
  const { feature, feature: { snapshots } } = checkout;
  const facts = feature.facts();
  const { accepted } = facts.progress;
  const [everything, held] = [await checkout.everything(), new Set(pathsOf(checkout.held))];
  const isUsers = (path: string): boolean => held.has(path) || isPolicyFile(path) || !hasWork(facts.progress);
  const isOpen = await openWork(feature, facts);
  checkout.hold(
    (await snapshots.changes(accepted, everything)).filter(({ path }) => isUsers(path) && !isOpen(path)),
  );

  const changeset = await checkout.withoutHeld(everything);
  const drift = (await snapshots.changes(accepted, changeset)).filter(({ path }) =>
    !isOpen(path) && isWanted(path)
  );
  if (drift.length > 0) {
    const tree = await snapshots.overlay(accepted, drift);
    feature.record({ type: "rewritten", tree, by: "checkout", files: pathsOf(drift) });
  }
  return changeset;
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
