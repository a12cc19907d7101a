// The researcher notes what later agents need to know of the code.
import { type Facts, isApproved } from "../facts.ts";
import { contextProblems } from "../requirements.ts";
import { draft, mend, type Stage, type Step } from "./stage.ts";

export const research: Stage = { roles: ["researcher"], steps };

function steps(facts: Facts): Step[] {
  const { contextPack } = facts.chain;
  if (isApproved(facts)) return [];
  if (contextPack === undefined) return facts.chain.discovery?.isSmall ? [] : draft("researcher");
  return mend(facts, "researcher", contextProblems(contextPack, facts.config));
}
