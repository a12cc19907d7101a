// Operations that only look.
import { DRAFTS } from "../../core/chain.ts";
import type { Facts } from "../../core/facts.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { featureIds, readFacts } from "../catalog.ts";
import { approvalProblems } from "../decisions/approval.ts";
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

/** The requirements gate, on one feature or on all that have documents. */
export async function validate(
  project: Project,
  id?: string,
): Promise<{ id: string; problems: ReturnType<typeof approvalProblems> }[]> {
  const features = [];
  for (const each of id === undefined ? await featureIds(project) : [id]) {
    const facts = await readFacts(project, each);
    const { chain, progress } = facts;
    // Unasked, only documents that exist are judged: a feature that is yet to be planned is not at fault.
    const drafted: Record<string, unknown> = {
      [DRAFTS.interviewer]: chain.discovery,
      [DRAFTS.researcher]: chain.contextPack,
      [DRAFTS.planner]: chain.plan,
    };
    const problems = approvalProblems(facts).filter(({ file }) => id !== undefined || drafted[file]);
    const begun = !progress.closed && Object.values(drafted).some(Boolean);
    if (id !== undefined || begun) features.push({ id: each, problems });
  }
  return features;
}
