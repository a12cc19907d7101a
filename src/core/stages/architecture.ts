// The architect weighs the alternatives, and a person may have to sign the choice.
import { APPROVE, type Ask, ask, REJECT } from "../asks/ask.ts";
import { type Architecture, chainFolder, DRAFTS } from "../chain.ts";
import { type Facts, isApproved } from "../facts.ts";
import { architectureProblems } from "../requirements.ts";
import { isSignedOff } from "../strict.ts";
import { oneLine } from "../text.ts";
import { draft, mend, park, type Stage, type Step } from "./stage.ts";

export const architecture: Stage = { roles: ["architect"], steps };

function steps(facts: Facts): Step[] {
  const { chain: { architecture }, config, progress } = facts;
  if (!architecture || progress.objection) return draft("architect");
  if (isApproved(facts)) return [];
  const problems = architectureProblems(architecture, config);
  if (problems.length > 0) return mend(facts, "architect", problems);
  const isWanted = config.gates.plan_requires_architecture_sign_off && !isSignedOff(facts);
  return isWanted ? park(needsSignOff(facts, architecture)) : [];
}

function needsSignOff(facts: Facts, { alternatives, recommendation }: Architecture): Ask {
  return ask(facts, "architecture", ["architecture_sign_off"], {
    question: `Do you sign off the architecture in ${chainFolder(facts.id)}${DRAFTS.architect}?`,
    evidence: [
      ...alternatives.map((name) => `alternative: ${name}`),
      `recommended: ${oneLine(recommendation, 500)}`,
    ],
    actions: [APPROVE, REJECT],
  });
}
