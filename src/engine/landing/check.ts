// The stage that runs the checks and proofs of a batch on the tree that it makes.
import { currentUser } from "../feature/project.ts";
import type { CheckResult } from "../../core/events.ts";
import { HarnessError } from "../../core/error.ts";
import { type Batch, type Candidate, Obstacle } from "./batch.ts";

export async function checkTogether(batch: Batch): Promise<void> {
  const { branch, tip, candidates } = batch;
  const [features, last] = [candidates.map(({ feature }) => feature), candidates.at(-1)];
  if (!last) return;
  const names = features.map(({ id }) => id).join(", ");
  batch.onProgress?.(`Running the checks on ${names} together with ${branch.name}`);
  const { results, failure } = await branch.check(last.tree, tip, features);
  batch.checks = results;
  if (!failure) return;

  const message = `Together with ${branch.name}, ${names} fails its checks. Nothing was changed\n${failure}`;
  // Which of several is at fault shows only once they are split up.
  if (candidates.length > 1) throw new HarnessError("refusal", message);
  await recordFailure(last, results);
  const { feature, feature: { id }, onto } = last;
  const { base } = feature.facts().progress;
  // No developer is paid for what the branch fails by itself.
  if (!base.red && (await branch.check(tip, tip, features, { proofs: false })).failure) {
    throw new Obstacle(message, `${onto} fails them by itself. Mend it, then: agent-harness land ${id}`);
  }
  if (base.commit === tip) {
    throw new Obstacle(message, `To have it mended: agent-harness revise ${id} "<what to change>"`);
  }
  throw new Obstacle(message, `To have it mended: agent-harness land ${id}`, {
    finding: `It passed alone, and fails together with what ${onto} has gained. ${failure}`,
  });
}

async function recordFailure(
  { feature, onto, tree: changeset }: Candidate,
  results: CheckResult[],
): Promise<void> {
  const last = feature.entries().at(-1);
  if (last?.type === "landed" && last.changeset === changeset) return;
  const by = currentUser(feature.project);
  await feature.record({ type: "landed", by, onto, commit: null, changeset, version: null, results });
}
