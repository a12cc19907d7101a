// The requirements gate, as a person asks for it.
import { DRAFTS } from "../../core/chain.ts";
import { featureIds, readFacts } from "../catalog.ts";
import { approvalProblems } from "../decisions/approval.ts";
import type { Project } from "../feature/project.ts";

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
