// Operations that only look.
import type { Facts } from "../../core/facts.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { featureIds } from "../catalog.ts";
import { differenceFromSigned } from "../decisions/signing.ts";
import { calibrationOf } from "../feature/calibration.ts";
import { type Feature, openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { readStatuses as statusesOf } from "../status.ts";

/** Of the named features, or of all. */
export async function readStatuses(project: Project, ids?: string[]): ReturnType<typeof statusesOf> {
  return await statusesOf(project, ids ?? await featureIds(project));
}

/** Undefined unless a feature of that name has a journal here. */
export async function knownFacts(project: Project, id: string): Promise<Facts | undefined> {
  const feature = isFeatureId(id) ? await openFeature(project, id) : undefined;
  return feature?.exists ? feature.facts() : undefined;
}

/** What has changed since it was signed. */
export async function difference(feature: Feature): Promise<string> {
  const facts = feature.facts();
  return facts.progress.closed ? "" : await differenceFromSigned(feature, facts);
}

export function calibration(project: Project): ReturnType<typeof calibrationOf> {
  return calibrationOf(project);
}
