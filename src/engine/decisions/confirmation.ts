// A person's last word on a strict feature: commit this very change, or send it back.
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { type Hint, hint, RUN } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import { sentBack } from "../../core/stages/integration.ts";
import { isStrict } from "../../core/strict.ts";
import type { Feature } from "../feature/feature.ts";
import { decide, type Decider, resumption } from "./decide.ts";

export interface ConfirmOptions extends Decider {
  /** What has to change. It reopens the work, with fresh retries. */
  refusal?: string;
  /** The changeset that the person was shown. The decision is refused if that has changed since. */
  shown?: string;
}

export function confirm(feature: Feature, options: ConfirmOptions = {}): Promise<Facts> {
  const { refusal } = options;
  return decide(feature, options, (facts, who) => {
    assertDue(facts, options.shown);
    return [
      { type: "confirmation", ...who, changeset: facts.progress.accepted, refusal },
      ...refusal === undefined ? [] : [sentBack(facts.progress, "person", [{ detail: refusal }])],
      ...resumption(facts, who.by),
    ];
  });
}

function assertDue(facts: Facts, shown = facts.progress.accepted): void {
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
