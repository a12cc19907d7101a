// What yes and no mean, and how they are worded, for each kind of question. With any other, they are about the plan.
import type { AskKind } from "../../core/asks/ask.ts";
import { type Facts, isApproved } from "../../core/facts.ts";
import { openAsk } from "../../core/next_step.ts";
import type { Feature } from "../feature/feature.ts";
import { type ApproveOptions, approvePlan, assertUnchanged, rejectPlan } from "./approval.ts";
import { isArchitectureDue, rejectArchitecture, signOff } from "./architecture.ts";
import { confirm } from "./confirmation.ts";
import { type Decider, usableText } from "./decide.ts";
import { answer } from "./decisions.ts";
import { acknowledgeDependencies } from "./dependencies.ts";

interface About {
  /** What the person has in mind, so that the decision is about nothing else. By default the open question. */
  subject?: Subject;
}

export interface YesOptions extends ApproveOptions, About {
  /** The change that the person was shown. A yes is refused if it is no longer that. */
  changeset?: string;
}

interface Meaning {
  name: string;
  verb: [present: string, past: string];
  ifYes: string;
  ifNo: string;
  yes(feature: Feature, options: ApproveOptions & { changeset?: string }): Promise<unknown>;
  no(feature: Feature, feedback: string, decider: Decider): Promise<unknown>;
}

const MEANINGS = {
  plan: {
    name: "plan",
    verb: ["Approve", "Approved"],
    ifYes: "Agents may then write the files listed, and run the checks",
    ifNo: "The planner gets your feedback",
    yes: approvePlan,
    no: rejectPlan,
  },
  amendment: {
    name: "amendment",
    verb: ["Approve", "Approved"],
    ifYes: "Agents then follow the amended plan",
    ifNo: "The approved plan stays in force",
    yes: approvePlan,
    no: rejectPlan,
  },
  architecture: {
    name: "architecture",
    verb: ["Sign off", "Signed off"],
    ifYes: "The planner then follows the recommendation",
    ifNo: "The architect gets your feedback, and any plan is revised to follow",
    yes: signOff,
    no: rejectArchitecture,
  },
  confirmation: {
    name: "change",
    verb: ["Confirm", "Confirmed"],
    ifYes: "Exactly this change is then committed",
    ifNo: "A developer gets your feedback, and fresh retries",
    yes: (feature, { by, relayed, changeset }) => confirm(feature, { by, relayed, shown: changeset }),
    no: (feature, refusal, decider) => confirm(feature, { ...decider, refusal }),
  },
  dependencies: {
    name: "major dependency changes",
    verb: ["Accept", "Accepted"],
    ifYes: "The record lists them",
    ifNo: "A developer gets your feedback",
    yes: (feature, { by, changeset }) =>
      acknowledgeDependencies(feature, changeset ?? feature.facts().progress.accepted, by),
    no: (feature, feedback, decider) => answer(feature, `No. ${feedback}`, decider),
  },
} satisfies Partial<Record<AskKind, Meaning>>;

export type Subject = keyof typeof MEANINGS;

/** What a front says before and after a decision. */
export function wordsFor(subject: Subject, id: string) {
  const { name, verb: [verb, done], ifYes, ifNo } = MEANINGS[subject];
  const what = `the ${name} of ${id}`;
  return { id, subject, what, verb, ifYes, ifNo, approved: `${done} ${what}`, rejected: `Rejected ${what}` };
}

export type Words = ReturnType<typeof wordsFor>;

export async function approve(feature: Feature, options: YesOptions = {}): Promise<Words> {
  assertUnchanged((await feature.refresh()).facts(), options.shown);
  const { subject = subjectOf(feature.facts()), ...rest } = options;
  await MEANINGS[subject].yes(feature, rest);
  return wordsFor(subject, feature.id);
}

export async function reject(
  feature: Feature,
  feedback: string,
  options: Decider & About = {},
): Promise<Words> {
  const { subject = subjectOf(feature.facts()), ...decider } = options;
  const text = usableText(feedback, `agent-harness reject ${feature.id} "<what to change>"`);
  await MEANINGS[subject].no(feature, text, decider);
  return wordsFor(subject, feature.id);
}

export function subjectOf(facts: Facts): Subject {
  if (isArchitectureDue(facts)) return "architecture";
  const kind = openAsk(facts)?.kind;
  // What was signed has changed under the question, so that comes first.
  return kind && kind in MEANINGS && isApproved(facts) ? kind as Subject : "plan";
}
