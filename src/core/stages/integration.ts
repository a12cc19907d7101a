// The whole change is checked, proven and reviewed.
import { type Ask, ask, REQUEUE } from "../asks/ask.ts";
import { INTEGRATION } from "../chain.ts";
import type { EventOf } from "../events.ts";
import { type Facts, plannedTasks } from "../facts.ts";
import { type Progress, taskProgress } from "../progress.ts";
import { failure } from "../verdict.ts";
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
    return [{ kind: "skip_review", task: INTEGRATION, because: "waiver" }];
  }
  return [isReviewedWhole(facts) ? { kind: "skip_review", task: INTEGRATION, because: "task_review" } : step];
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

/** Fails the whole change with no call, which sends a developer to it. */
export function sentBack(
  progress: Progress,
  source: EventOf<"judged">["source"],
  findings: Parameters<typeof failure>[1],
  changeset = progress.accepted,
): EventOf<"judged"> {
  const attempt = taskProgress(progress, INTEGRATION).attempts + 1;
  return {
    type: "judged",
    task: INTEGRATION,
    attempt,
    source,
    changeset,
    verdict: failure("mechanical", findings),
  };
}
