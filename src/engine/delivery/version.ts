// The version stage. A bump is always worked out on the tree without the earlier one, so repeating it changes nothing.
import { titleOfChange } from "../../core/commit_message.ts";
import type { EventOf } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { NO_BUMP } from "../../core/version.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { type BumpOptions, planBump, undoBump } from "../../tools/versioning/bump.ts";
import { type Level, versionImpact } from "../../tools/versioning/impact.ts";
import { changesIn } from "../decisions/dependencies.ts";
import { committable } from "../feature/committable.ts";
import type { Feature } from "../feature/feature.ts";
import { markMilestone } from "../feature/milestones.ts";
import type { Checkout } from "../workspaces/checkout.ts";

type Settled = Pick<EventOf<"versioned">, "tree" | "previous" | "version" | "skipped" | "title">;

export interface VersionOptions {
  /** Outranks the plan's VERSION-IMPACT, now and later. */
  level?: Level;
  /** Set where the feature is in the user's checkout, whose files then change too. */
  checkout?: Checkout;
}

export async function settleVersion(feature: Feature, options: VersionOptions = {}): Promise<void> {
  const { snapshots } = feature;
  const facts = feature.facts();
  const { accepted, version: last, milestones } = facts.progress;
  // A crash can come between an approval and its milestone, and the commit needs one.
  if (milestones.length === 0) await markMilestone(feature, "versioned");
  const chosen = options.level ?? (last?.level_chosen ? last.level : undefined);
  const level = chosen ?? versionImpact(facts.chain.plan?.text ?? "");
  const changes = await changesIn(feature, accepted);
  const unbumped = await withoutBump(facts, snapshots, accepted);
  // A formatter may have been over the entry since, and writing it again would set the two against each other.
  const stands = unbumped !== accepted && last?.level === level &&
    JSON.stringify(last.changes) === JSON.stringify(changes);
  const settled = stands
    ? { tree: accepted, previous: last.previous, version: last.version, title: last.title }
    : await bump(
      feature,
      facts,
      unbumped,
      bumpOptions((await committable(feature)).facts, { level, changes, at: last?.at }),
    );

  const edits = await snapshots.changes(accepted, settled.tree);
  await options.checkout?.take(edits);
  const event = {
    type: "versioned",
    ...settled,
    level,
    level_chosen: chosen !== undefined,
    changes,
  } as const;
  await feature.update(({ progress }) => progress.accepted === accepted ? [event] : []);
}

/** The title goes into the changelog, so the facts have to be the `committable` ones. */
export function bumpOptions(
  facts: Facts,
  { level, changes, at = new Date().toISOString() }: Pick<BumpOptions, "level" | "changes"> & { at?: string },
): BumpOptions {
  return { level, changes, feature: facts.id, title: titleOfChange(facts), date: at };
}

/** The tree without the feature's bump, which is worked out again on its base. Other edits to those files stay. */
export async function withoutBump(facts: Facts, snapshots: Snapshots, tree: string): Promise<string> {
  const { base, version: bumped } = facts.progress;
  if (!bumped?.version) return tree;
  const before = await snapshots.tree(base.commit);
  const options = bumpOptions(facts, bumped);
  const planned = await planBump(before, {
    ...options,
    version: bumped.version,
    title: bumped.title ?? options.title,
  });
  if ("skipped" in planned) return tree;
  const after = await snapshots.tree(await snapshots.edit(base.commit, planned.edits));
  return await snapshots.edit(tree, await undoBump(await snapshots.tree(tree), { before, after }));
}

async function bump(feature: Feature, facts: Facts, tree: string, options: BumpOptions): Promise<Settled> {
  const { snapshots } = feature;
  const skip = (skipped: string): Settled => ({ tree, previous: null, version: null, skipped });
  if (!facts.config.versioning.require_code_bump) return skip(NO_BUMP);
  const planned = await planBump(await snapshots.tree(tree), options);
  if ("skipped" in planned) return skip(planned.skipped);
  const onBase = await planBump(await snapshots.tree(facts.progress.base.tree), options);
  if ("skipped" in onBase || onBase.previous !== planned.previous) {
    return skip("the change sets the version itself");
  }

  const { previous, version, edits } = planned;
  return { tree: await snapshots.edit(tree, edits), previous, version, title: options.title };
}
