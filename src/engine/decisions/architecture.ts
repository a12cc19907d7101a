// A person's part in the architecture: a remark, a request for another revision, or the sign-off.
import { chainFolder, describeProblem } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import { architectureProblems } from "../../core/requirements.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import { assertOpen, resumption, usableText } from "./decisions.ts";

export interface Decider {
  by?: string;
  /** Set if a host passed the decision on, so that the harness did not hear it from the person. */
  relayed?: boolean;
}

/** Whether `approve` and `reject` are now about the architecture, and not yet about the plan. */
export function isArchitectureDue(facts: Facts): boolean {
  return facts.chain.architecture !== undefined && nextSteps(facts).stage === "architecture";
}

export async function signOff(
  feature: Feature,
  { by = currentUser(feature.project), relayed }: Decider = {},
): Promise<Facts> {
  return await decide(feature, (facts) => {
    const { id, chain: { architecture }, config, signature } = facts;
    const problems = architectureProblems(architecture, config);
    if (problems.length > 0) {
      const described = problems.map((problem) => describeProblem(problem, chainFolder(id)));
      throw new HarnessError(
        "refusal",
        [`Cannot sign off the architecture of ${id}:`, ...described].join("\n  "),
        {
          hint: `Correct these, or have it revised: agent-harness reject ${id} "<what to change>"`,
        },
      );
    }
    return [
      { type: "signed_off", by, relayed, hash: signature.architecture ?? "" },
      ...resumption(facts, by),
    ];
  });
}

/** Sends the proposal back to the architect. A plan that rests on it is revised afterwards. */
export async function rejectArchitecture(
  feature: Feature,
  feedback: string,
  decider: Decider = {},
): Promise<Facts> {
  const { by = currentUser(feature.project), relayed } = decider;
  const text = usableText(feedback, `agent-harness reject ${feature.id} --architecture "<what to change>"`);
  return await decide(feature, (facts) => [
    { type: "discussed", by, relayed, text, revise: true },
    ...resumption(facts, by),
  ]);
}

/** Records what was decided in talking the proposal over. Later agents are told, and nothing is redrafted. */
export async function discussArchitecture(
  feature: Feature,
  remark: string,
  decider: Decider = {},
): Promise<Facts> {
  const { by = currentUser(feature.project), relayed } = decider;
  const text = usableText(remark, "Say what was decided");
  return await decide(feature, () => [{ type: "discussed", by, relayed, text, revise: false }]);
}

async function decide(feature: Feature, eventsFor: (facts: Facts) => Event[]): Promise<Facts> {
  const facts = await feature.update((facts) => {
    assertOpen(facts);
    if (facts.chain.architecture) return eventsFor(facts);
    throw new HarnessError("refusal", `Feature ${facts.id} has no architecture proposal`, {
      hint: hint`Only track strict has one, after its research. See: ${RUN.status(facts.id)}`,
    });
  });
  await syncQueue(feature);
  return facts;
}
