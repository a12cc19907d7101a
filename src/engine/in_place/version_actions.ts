// The `version` commands' view of a feature, on whichever front it is being worked.
import { HarnessError } from "../../core/error.ts";
import type { EventOf } from "../../core/events.ts";
import { type Facts, isApproved, unfinishedTasks } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { isVersioned, unacknowledged } from "../../core/version.ts";
import { type Level, versionImpact } from "../../tools/versioning/impact.ts";
import { assertOpen } from "../decisions/decide.ts";
import { changesIn } from "../decisions/dependencies.ts";
import { settleVersion } from "../delivery/version.ts";
import { activeRoot, runningCalls } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { snapshotHistory } from "../feature/milestones.ts";
import { Checkout } from "../workspaces/checkout.ts";
import { workedTree } from "../workspaces/trees.ts";
import { Active, leaseOf, lockBinding } from "./active.ts";
import { absorbDrift } from "./drift.ts";

export interface VersionStatus {
  feature: string;
  level: Level;
  previous: string | null;
  code_version: string | null;
  skipped: string | null;
  changes: EventOf<"versioned">["changes"];
  has_major: boolean;
  acknowledged: boolean;
  dev_version: number;
  milestones: { dev_version: number; milestone: string; at: string }[];
}

function versionStatus(facts: Facts, changes = facts.progress.version?.changes ?? []): VersionStatus {
  const { version, milestones } = facts.progress;
  return {
    feature: facts.id,
    level: version?.level ?? versionImpact(facts.chain.plan?.text ?? ""),
    previous: version?.previous ?? null,
    code_version: version?.version ?? null,
    skipped: version?.skipped ?? (isVersioned(facts) ? null : "versioning is off for this feature"),
    changes,
    has_major: changes.some(({ severity }) => severity === "major"),
    acknowledged: unacknowledged(facts, changes).length === 0,
    dev_version: milestones.length,
    milestones: milestones.map(({ name, at }, index) => ({ dev_version: index + 1, milestone: name, at })),
  };
}

/** With the dependencies as the feature's files have them now, finished or not. */
export async function liveVersionStatus(feature: Feature): Promise<VersionStatus> {
  const facts = feature.facts();
  return versionStatus(
    facts,
    facts.progress.closed ? undefined : await changesIn(feature, await currentTree(feature)),
  );
}

export async function currentTree(feature: Feature): Promise<string> {
  const { root } = feature.project.repository;
  if (activeRoot(feature.dir) !== root) return await workedTree(feature);
  using _held = await lockBinding(feature);
  return await (await Checkout.open(feature, root)).snapshot();
}

/** Runs the version stage now. A feature that is closed has had its bump, and keeps it. */
export async function bumpNow(feature: Feature, level: Level | undefined): Promise<void> {
  const facts = feature.facts();
  const { id, progress: { closed, version } } = facts;
  if (!isVersioned(facts) || (closed && (level ?? version?.level) === version?.level)) return;
  using active = await activeHere(feature);
  const isBusy = active ? runningCalls(active.binding).length > 0 : activeRoot(feature.dir) !== undefined;
  if (closed || isBusy || !isApproved(facts) || unfinishedTasks(facts).length > 0) {
    const cause = closed ? `it is ${closed.type}` : "the version follows its last task";
    throw new HarnessError("refusal", `Cannot bump ${id}: ${cause}`, {
      hint: hint`See: ${RUN.status(id)}`,
    });
  }
  await using _lease = await leaseOf(feature);
  if (active) await absorbDrift(await active.checkout());
  await settleVersion(feature, { level, checkout: await active?.checkout() });
}

async function activeHere({ project, dir }: Feature): Promise<Active | undefined> {
  return activeRoot(dir) === project.repository.root ? (await Active.open(project)).active : undefined;
}

export function recordedVersionStatus(feature: Feature): VersionStatus {
  return versionStatus(feature.facts());
}

export async function snapshotNow(feature: Feature, milestone: string): Promise<void> {
  assertOpen(feature.facts());
  await snapshotHistory(feature, milestone);
}
