// What yes and no mean, by the kind of question that is open. With any other, they are about the plan.
import type { AskKind } from "../../core/asks/ask.ts";
import { HarnessError } from "../../core/error.ts";
import { isApproved } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { openAsk } from "../../core/next_step.ts";
import { type Decider, usableText } from "./decide.ts";
import { acknowledgeDependencies } from "./dependencies.ts";
import type { Feature } from "../feature/feature.ts";
import { type ApproveOptions, approvePlan, assertUnchanged, rejectPlan } from "./approval.ts";
import { isArchitectureDue, rejectArchitecture, signOff } from "./architecture.ts";
import { confirm } from "./confirmation.ts";
import { answer } from "./decisions.ts";

export interface YesOptions extends ApproveOptions {
  /** The change that the person was shown. A yes is refused if it is no longer that. */
  changeset?: string;
  /** What they were asked about. A yes is refused if another question has come first. */
  subject?: AskKind;
}

interface Meaning {
  yes(feature: Feature, options: YesOptions): Promise<unknown>;
  no(feature: Feature, feedback: string, decider: Decider): Promise<unknown>;
}

const MEANINGS = {
  plan: { yes: approvePlan, no: rejectPlan },
  architecture: { yes: signOff, no: rejectArchitecture },
  confirmation: {
    yes: (feature, { by, relayed, changeset }) => confirm(feature, { by, relayed, shown: changeset }),
    no: (feature, refusal, decider) => confirm(feature, { ...decider, refusal }),
  },
  dependencies: {
    yes: (feature, { by, changeset }) =>
      acknowledgeDependencies(feature, changeset ?? feature.facts().progress.accepted, by),
    no: (feature, feedback, decider) => answer(feature, `No. ${feedback}`, decider),
  },
} satisfies Partial<Record<AskKind, Meaning>>;

export type Subject = keyof typeof MEANINGS;

/** Returns what it said yes to. */
export async function approve(feature: Feature, options: YesOptions = {}): Promise<Subject> {
  assertUnchanged((await feature.refresh()).facts(), options.shown);
  const subject = subjectOf(feature);
  if (options.subject && options.subject !== subject) {
    throw new HarnessError("refusal", `Feature ${feature.id} now asks about its ${subject}`, {
      hint: hint`Look again: ${RUN.status(feature.id)}`,
    });
  }
  await MEANINGS[subject].yes(feature, options);
  return subject;
}

export async function reject(feature: Feature, feedback: string, decider: Decider = {}): Promise<Subject> {
  const subject = subjectOf(feature);
  await MEANINGS[subject].no(
    feature,
    usableText(feedback, `agent-harness reject ${feature.id} "<what to change>"`),
    decider,
  );
  return subject;
}

function subjectOf(feature: Feature): Subject {
  const facts = feature.facts();
  if (isArchitectureDue(facts)) return "architecture";
  const kind = openAsk(facts)?.kind;
  // What was signed has changed under the question, so that comes first.
  return kind && kind in MEANINGS && isApproved(facts) ? kind as Subject : "plan";
}
