// What a person does with a feature that waits for them: answer it, requeue it or give it up.
import { DRAFTS, INTEGRATION } from "../../core/chain.ts";
import { appendAnswer } from "../../core/documents/discovery.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { hasWork, taskProgress } from "../../core/progress.ts";
import { isAnswered } from "../../core/stages/stage.ts";
import { failure } from "../../core/verdict.ts";
import { knownSecrets } from "../../tools/secrets/known_secrets.ts";
import { redact } from "../../tools/secrets/redact.ts";
import { tidyUp } from "../closing.ts";
import { basedOn, resolveBase } from "../feature/base.ts";
import { activeRoot } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { pinHooks } from "../feature/pinned_hooks.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";

const MAX_ANSWER_LENGTH = 20_000;

/** Adds the answer to discovery.md, where every later agent finds it, and requeues the feature. */
export async function answer(feature: Feature, text: string, { by }: { by?: string } = {}): Promise<void> {
  const answer = usableText(text, `agent-harness answer ${feature.id} "<your answer>"`);
  const facts = feature.facts();
  assertOpen(facts);
  const park = facts.progress.parked?.park;
  if (!park) {
    throw new HarnessError(
      "refusal",
      `Feature ${feature.id} is not parked, so it has no question to answer`,
      {
        hint: hint`See: ${RUN.status(feature.id)}`,
      },
    );
  }
  if (park.kind === "confirmation" || park.kind === "architecture") {
    throw new HarnessError("refusal", `Feature ${feature.id} waits for a yes or a no, not for an answer`, {
      hint: park.next,
    });
  }
  // The question may quote a finding or a check, and is cut short there, which would hide a secret in it.
  await addAnswer(feature, await redact(park.question, knownSecrets(feature.project)), answer);
  await requeue(feature, { by });
}

export async function addAnswer(feature: Feature, question: string, answer: string): Promise<void> {
  await feature.writeDocuments((documents) => [
    [DRAFTS.interviewer, appendAnswer(documents.get(DRAFTS.interviewer) ?? "", question, answer)],
  ]);
}

/** Resets the breaker. Finished tasks and spend stay. Until there is work, the base follows its branch. */
export async function requeue(
  feature: Feature,
  { redBase = false, by = currentUser(feature.project) } = {},
): Promise<void> {
  const facts = feature.facts();
  assertOpen(facts);
  const { base, parked } = facts.progress;
  const movable = parked && !hasWork(facts.progress);
  // A base branch that has been deleted leaves the recorded commit in force.
  const latest = movable ? await resolveBase(feature.project, base.ref).catch(() => base) : base;
  const { ref, commit, detected } = latest;
  const rebased = commit !== base.commit || (redBase && !base.red)
    ? [await basedOn(feature, { ref, commit, detected }, redBase || base.red)]
    : [];
  // The person may have mended the very script that halted it.
  const wasHalted = parked?.park.kind === "script";
  if (wasHalted && activeRoot(feature.dir)) pinHooks(feature.dir, feature.project.config);
  await feature.update((facts) => [...rebased, ...resumption(facts, by)]);
  await syncQueue(feature);
}

/** Closes the feature for good. A loop that is running it stops its agents and tidies up. */
export async function abandon(feature: Feature, { by = currentUser(feature.project) } = {}): Promise<void> {
  await feature.update((facts) => {
    const { closed, pullRequest, landed } = facts.progress;
    const isUnderReview = closed?.type === "committed" && pullRequest?.url && !landed;
    if (!isUnderReview) assertOpen(facts);
    return [{ type: "abandoned", by }];
  });
  await using lease = await feature.lease();
  if (lease) await tidyUp(feature);
  else await syncQueue(feature);
}

export function resumption(facts: Facts, by: string): Event[] {
  const { progress, chain } = facts;
  const { parked, sinceResume, accepted } = progress;
  const answered = parked ? (chain.discovery?.answers.length ?? 0) > parked.answers : isAnswered(facts);
  // A drafter that gave no usable reply has yet to act on the earlier answer.
  const owed = sinceResume.answered && sinceResume.refusedReplies.some(({ task }) => task === undefined);
  const resumed: Event = { type: "resumed", by, answered: answered || owed };
  // An answer to a refused commit, or to a major dependency change, is work for a developer.
  const detail = sinceResume.commitRefusal
    ? `The repository's commit hook refused the change:\n${sinceResume.commitRefusal.output}`
    : parked?.park.kind === "dependencies"
    ? `A person did not accept these dependency changes; follow their answer: ${
      parked.park.evidence.join(", ")
    }`
    : undefined;
  if (!answered || !detail) return [resumed];
  const source = sinceResume.commitRefusal ? "commit_hook" : "person";
  const attempt = taskProgress(progress, INTEGRATION).attempts + 1;
  const verdict = failure("mechanical", [{ detail }]);
  return [
    { type: "judged", task: INTEGRATION, attempt, source, changeset: accepted, verdict },
    resumed,
  ];
}

export function assertOpen({ id, progress: { closed } }: Facts): void {
  if (!closed) return;
  throw new HarnessError("refusal", `Feature ${id} is ${closed.type}`, {
    hint: hint`Further work is a new feature: ${RUN.add("<request>")}`,
  });
}

export function usableText(text: string, hint: string): string {
  if (text.trim() === "") throw new HarnessError("usage", "The text is empty", { hint });
  if (text.length <= MAX_ANSWER_LENGTH) return text.trim();
  throw new HarnessError("usage", `The text is over the limit of ${MAX_ANSWER_LENGTH} characters`, { hint });
}
