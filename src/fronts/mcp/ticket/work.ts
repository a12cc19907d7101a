// Hands in a ticket's code and its reviews. Prose that the pipeline has no place for is kept as a note.
import { INTEGRATION } from "../../../core/chain.ts";
import { plannedTasks } from "../../../core/facts.ts";
import { taskProgress } from "../../../core/progress.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import type { Directions } from "../../../engine/in_place/next.ts";
import type { Reply } from "../directions.ts";
import { handIn } from "../drive.ts";
import type { Context } from "../tool.ts";
import { omitsProse, type Review, verdictFor } from "./documents.ts";
import { whole } from "./order.ts";
import { present } from "./view.ts";

const NOTE_LENGTH = 10_000;

export async function handInCode(context: Context, feature: FeatureHandle, code: string): Promise<Reply> {
  await note(feature, code);
  // A line of pasted code may begin with BLOCKED: too, so only the last line is heard.
  return await present(feature, await handIn(context, feature, code.trim().split("\n").at(-1) ?? ""));
}

export async function handInReview(context: Context, feature: FeatureHandle, review: Review): Promise<Reply> {
  const verdict = whole(verdictFor(review, context.harness.config), "the verdict");
  if (omitsProse(verdict, review.text)) await note(feature, review.text);
  const since = feature.entries().length;
  let directions = await handIn(context, feature, JSON.stringify(verdict));
  if (review.role === "reviewer" && isSameChange(feature, directions, since)) {
    directions = await handIn(context, feature, JSON.stringify(verdict));
  }
  return await present(feature, directions);
}

/** Whether the change that is now up for review is the one task that has just passed, and its version bump. */
function isSameChange(feature: FeatureHandle, directions: Directions, since: number): boolean {
  const facts = feature.facts();
  const [job] = directions.action === "work" ? directions.jobs : [];
  const lately = feature.entries().slice(since);
  return job?.role === "reviewer" && job.task === INTEGRATION && plannedTasks(facts).length === 1 &&
    taskProgress(facts.progress, INTEGRATION).verdicts.length === 0 &&
    lately.some(({ type }) => type === "judged") && !lately.some(({ type }) => type === "rewritten");
}

async function note(feature: FeatureHandle, text: string): Promise<void> {
  if (text.trim()) await feature.addNotes([text.trim().slice(0, NOTE_LENGTH)]);
}
