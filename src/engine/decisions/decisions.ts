// What a person does with a feature that waits for them: answer it, requeue it or give it up.
import { HarnessError } from "../../core/error.ts";
import { hint, RUN } from "../../core/hint.ts";
import { hasWork } from "../../core/progress.ts";
import { isAncestor } from "../../exec/git/commit.ts";
import { knownSecrets } from "../../tools/secrets/known_secrets.ts";
import { redact } from "../../tools/secrets/redact.ts";
import { tidyUp } from "../closing.ts";
import { basedOn, resolveBase } from "../feature/base.ts";
import { activeRoot } from "../feature/binding.ts";
import type { Feature } from "../feature/feature.ts";
import { pinHooks } from "../feature/pinned_hooks.ts";
import { assertNoteIsReadable } from "../feature/named_documents.ts";
import { currentUser } from "../feature/project.ts";
import { addAnswer, assertOpen, decide, type Decider, resumption, usableText } from "./decide.ts";

/** Adds the answer to discovery.md, where every later agent finds it, and requeues the feature. */
export async function answer(feature: Feature, text: string, { by }: Decider = {}): Promise<void> {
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
  await assertNoteIsReadable(feature, answer, true);
  // The question may quote a finding or a check, and is cut short there, which would hide a secret in it.
  await addAnswer(feature, await redact(park.question, knownSecrets(feature.project)), answer);
  await requeue(feature, { by });
}

/** Resets the breaker. Finished tasks and spend stay. Until there is work, the base follows its branch. */
export async function requeue(
  feature: Feature,
  { redBase = false, ...decider }: Decider & { redBase?: boolean } = {},
): Promise<void> {
  const facts = feature.facts();
  assertOpen(facts);
  const { base, parked, activated } = facts.progress;
  const { team } = feature.project;
  const movable = parked && !hasWork(facts.progress);
  // A base branch that has been deleted leaves the recorded commit in force.
  const latest = movable ? await resolveBase(feature.project, base.ref).catch(() => base) : base;
  // A teammate's clone may be behind the one that queued it.
  const isBehind = team && !await isAncestor(feature.home, base.commit, latest.commit);
  const { ref, commit, detected } = isBehind ? base : latest;
  const rebased = commit !== base.commit || (redBase && !base.red)
    ? [await basedOn(feature, { ref, commit, detected }, redBase || base.red)]
    : [];
  // The person may have mended the very script that halted it.
  const wasHalted = parked?.park.kind === "script";
  if (wasHalted && activeRoot(feature.dir)) pinHooks(feature.dir, feature.project.config);
  // The checkout that holds it may be gone, with its machine.
  if (team && activated && !parked && !activeRoot(feature.dir)) {
    await feature.record({ type: "cleared", by: decider.by ?? currentUser(feature.project) });
  }
  await decide(feature, decider, (facts, { by }) => [...rebased, ...resumption(facts, by)]);
}

/** Closes the feature for good. Whoever is running it stops its agents and tidies up, or else the next loop does. */
export async function abandon(feature: Feature, { by = currentUser(feature.project) } = {}): Promise<void> {
  await feature.update((facts) => {
    const { closed, pullRequest, landed } = facts.progress;
    const isUnderReview = closed?.type === "committed" && pullRequest?.url && !landed;
    if (!isUnderReview) assertOpen(facts);
    return [{ type: "abandoned", by }];
  });
  await using lease = await feature.lease();
  if (lease) await tidyUp(feature);
}
