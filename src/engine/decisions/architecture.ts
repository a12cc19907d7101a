// A person's part in the architecture: a remark, a request for another revision, or the sign-off.
import { chainFolder, describeProblem } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import { architectureProblems } from "../../core/requirements.ts";
import type { Feature } from "../feature/feature.ts";
import { decide, type Decider, resumption, usableText } from "./decide.ts";

/** Whether `approve` and `reject` are now about the architecture, and not yet about the plan. */
export function isArchitectureDue(facts: Facts): boolean {
  return facts.chain.architecture !== undefined && nextSteps(facts).stage === "architecture";
}

export function signOff(feature: Feature, decider: Decider = {}): Promise<Facts> {
  return decideOnIt(feature, decider, (facts, who) => {
    const { id, chain: { architecture }, config, signature } = facts;
    const problems = architectureProblems(architecture, config).map((each) =>
      describeProblem(each, chainFolder(id))
    );
    if (problems.length === 0) {
      return [
        { type: "signed_off", ...who, hash: signature.architecture ?? "" },
        ...resumption(facts, who.by),
      ];
    }
    throw new HarnessError(
      "refusal",
      [`Cannot sign off the architecture of ${id}:`, ...problems].join("\n  "),
      {
        hint: `Correct these, or have it revised: agent-harness reject ${id} "<what to change>"`,
      },
    );
  });
}

/** Sends the proposal back to the architect. A plan that rests on it is revised afterwards. */
export function rejectArchitecture(feature: Feature, text: string, decider: Decider = {}): Promise<Facts> {
  return decideOnIt(feature, decider, (facts, who) => [
    { type: "discussed", ...who, text, revise: true },
    ...resumption(facts, who.by),
  ]);
}

/** Records what was decided in talking the proposal over. Later agents are told, and nothing is redrafted. */
export function discussArchitecture(feature: Feature, remark: string, decider: Decider = {}): Promise<Facts> {
  const text = usableText(remark, "Say what was decided");
  return decideOnIt(feature, decider, (_, who) => [{ type: "discussed", ...who, text, revise: false }]);
}

const decideOnIt: typeof decide = (feature, decider, eventsFor) =>
  decide(feature, decider, (facts, who) => {
    if (facts.chain.architecture) return eventsFor(facts, who);
    throw new HarnessError("refusal", `Feature ${facts.id} has no architecture proposal`, {
      hint: hint`Only track strict has one, after its research. See: ${RUN.status(facts.id)}`,
    });
  });
