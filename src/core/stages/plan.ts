// The planner divides the work into tasks, and says how each criterion is proven.
import { type Facts, isApproved } from "../facts.ts";
import { coverageProblems, planProblems } from "../requirements.ts";
import { draft, mend, type Stage, type Step } from "./stage.ts";

export const plan: Stage = { roles: ["planner"], steps };

function steps(facts: Facts): Step[] {
  const { chain: { discovery, plan }, config, progress } = facts;
  if (!plan || plan.tasks.length + plan.problems.length === 0 || progress.rejection) return draft("planner");
  const problems = isApproved(facts)
    ? []
    : [...planProblems(plan, config), ...discovery ? coverageProblems(discovery, plan, config) : []];
  return mend(facts, "planner", problems);
}
