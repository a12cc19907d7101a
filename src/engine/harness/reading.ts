// Operations that only look.
import type { Facts } from "../../core/facts.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { isOpenEntry } from "../../core/queue.ts";
import { featureIds } from "../catalog.ts";
import { type Feature, openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { readQueue } from "../feature/queue.ts";
import { type FeatureStatus, readStatuses as statusesOf } from "../status.ts";

/** Of the named features, or of all. */
export async function readStatuses(project: Project, ids?: string[]): ReturnType<typeof statusesOf> {
  return await statusesOf(project, ids ?? await featureIds(project));
}

/** Of the features that a run took, and of all that are still open. The queue knows which are not. */
export async function readOutcomes(project: Project, taken: string[]): Promise<FeatureStatus[]> {
  const closed = (await readQueue(project)).features.filter((entry) => !isOpenEntry(entry));
  const skipped = new Set(closed.map(({ id }) => id)).difference(new Set(taken));
  const { features } = await statusesOf(
    project,
    (await featureIds(project)).filter((id) => !skipped.has(id)),
  );
  return features.filter(({ id, status }) =>
    taken.includes(id) || status !== "done" && status !== "abandoned"
  );
}

/** Undefined unless a feature of that name has a journal here. */
export async function knownFacts(project: Project, id: string): Promise<Facts | undefined> {
  const feature = isFeatureId(id) ? await openFeature(project, id) : undefined;
  return feature?.exists ? feature.facts() : undefined;
}

/** What has changed since it was signed. */
export async function difference(feature: Feature): Promise<string> {
  const facts = feature.facts();
  if (facts.progress.closed) return "";
  return await (await import("../decisions/signing.ts")).differenceFromSigned(feature, facts);
}
