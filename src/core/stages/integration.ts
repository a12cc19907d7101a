// The whole change is checked, proven and reviewed.
import { type Ask, ask, REQUEUE } from "../asks/ask.ts";
import { INTEGRATION } from "../chain.ts";
import { type Facts, plannedTasks } from "../facts.ts";
import { taskProgress } from "../progress.ts";
import { park, type Stage, type Step } from "./stage.ts";
import { advance } from "./tasks.ts";

const HOOK_REWRITES = 2;

export const integration: Stage = { roles: ["developer", "reviewer"], steps };

/** The whole change is a task whose first attempt needs no developer, and whose retry is the repair. */
function steps(facts: Facts): Step[] {
  if (taskProgress(facts.progress, INTEGRATION).done) return [];
  const rewrite = facts.progress.sinceResume.rewrites.filter(({ by }) => by === "commit_hook")[HOOK_REWRITES];
  if (rewrite) return park(neverSettles(facts, rewrite.files));
  const step = advance(facts, INTEGRATION);
  if (step.kind !== "review") return [step];
  if (!facts.config.gates.commit_requires_integration_review) {
    return [{ kind: "skip_review", because: "waiver" }];
  }
  return [isReviewedWhole(facts) ? { kind: "skip_review", because: "task_review" } : step];
}

/** A quick task is the whole change, so its review stands unless the tree or the terms have changed since. */
function isReviewedWhole(facts: Facts): boolean {
  const { progress } = facts;
  const [only, ...others] = plannedTasks(facts).flatMap(({ id }) => taskProgress(progress, id).verdicts)
    .filter(({ verdict }) => verdict.status === "pass");
  const { checked, verdicts } = taskProgress(progress, INTEGRATION);
  return progress.opened.track === "quick" && others.length === 0 && only?.source === "review" &&
    only.changeset === checked?.changeset && !checked.disputes?.some(({ planned }) => !planned) &&
    verdicts.every(({ verdict }) => verdict.status === "pass");
}

function neverSettles(facts: Facts, files: string[]): Ask {
  return ask(facts, "surroundings", ["commit_hook_rewrites"], {
    question: "The repository's commit hook rewrites files every time it runs, so no reviewed tree gets " +
      "committed. Can it leave files alone once they are in order?",
    evidence: files.map((file) => `rewritten again: ${file}`),
    actions: [{ ...REQUEUE, after: "mend the hook" }],
  });
}
