// The interviewer turns the request into requirements.
import { type Ask, ask, REQUEUE } from "../asks/ask.ts";
import { chainFolder, DRAFTS } from "../chain.ts";
import { type Facts, isApproved } from "../facts.ts";
import { discoveryProblems } from "../requirements.ts";
import { draft, isAnswered, mend, park, type Stage, type Step } from "./stage.ts";

export const discovery: Stage = { roles: ["interviewer"], steps };

function steps(facts: Facts): Step[] {
  const { chain, config } = facts;
  if (isApproved(facts)) return [];
  if (!chain.discovery) return config.loop.headless ? draft("interviewer") : park(needsInterview(facts));
  // With the gate off, a faulty discovery is only caught at approval. The answer to that comes back here.
  return config.requirements.enabled || isAnswered(facts)
    ? mend(facts, "interviewer", discoveryProblems(chain.discovery, config))
    : [];
}

function needsInterview(facts: Facts): Ask {
  return ask(facts, "surroundings", ["needs_discovery"], {
    question: "What exactly should this feature do?",
    evidence: ["loop.headless is false, so the loop does not draft requirements"],
    actions: [{ ...REQUEUE, after: `write ${chainFolder(facts.id)}${DRAFTS.interviewer}` }],
  });
}
