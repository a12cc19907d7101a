// A person's last word on a strict feature: commit this very change, or send it back.
import { INTEGRATION } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { type Hint, hint, RUN } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import { taskProgress } from "../../core/progress.ts";
import { isStrict } from "../../core/strict.ts";
import { failure } from "../../core/verdict.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import { assertOpen, resumption, usableText } from "./decisions.ts";

export interface ConfirmOptions {
  by?: string;
  /** What has to change. It reopens the work, with fresh retries. */
  refusal?: string;
  /** Set if a host passed the decision on, so that the harness did not hear it from the person. */
  relayed?: boolean;
  /** The changeset that the person was shown. The decision is refused if that has changed since. */
  shown?: string;
}

export async function confirm(feature: Feature, options: ConfirmOptions = {}): Promise<Facts> {
  const { by = currentUser(feature.project), relayed, shown } = options;
  const refusal = options.refusal === undefined
    ? undefined
    : usableText(options.refusal, `agent-harness confirm ${feature.id} --refuse "<what to change>"`);
  const facts = await feature.update((facts): Event[] => {
    assertDue(facts, shown);
    const changeset = facts.progress.accepted;
    const decision: Event = { type: "confirmation", by, changeset, refusal, relayed };
    if (refusal === undefined) return [decision, ...resumption(facts, by)];
    const attempt = taskProgress(facts.progress, INTEGRATION).attempts + 1;
    const verdict = failure("mechanical", [{ detail: refusal }]);
    return [
      decision,
      { type: "judged", task: INTEGRATION, attempt, source: "person", changeset, verdict },
      ...resumption(facts, by),
    ];
  });
  await syncQueue(feature);
  return facts;
}

function assertDue(facts: Facts, shown = facts.progress.accepted): void {
  assertOpen(facts);
  const { id, progress } = facts;
  const refuse = (message: string, advice: string | Hint = hint`See: ${RUN.status(id)}`): never => {
    throw new HarnessError("refusal", message, { hint: advice });
  };
  if (!isStrict(progress)) {
    refuse(`Feature ${id} is on track ${progress.opened.track}, which has no confirmation`);
  }
  const { stage, steps: [step] } = nextSteps(facts);
  const isAsked = step?.kind === "park" && step.park.kind === "confirmation";
  if (!isAsked) refuse(`Feature ${id} does not wait for a confirmation: it is at stage ${stage}`);
  if (stage !== "confirmation") {
    refuse(
      `What was approved has changed, so feature ${id} is back at stage ${stage}`,
      `Undo the change, or sign it: agent-harness approve ${id}`,
    );
  }
  if (shown !== progress.accepted) refuse("The change is no longer the one that you were shown");
}
