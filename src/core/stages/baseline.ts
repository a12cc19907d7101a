// The set-up and the checks have to pass on the base.
import { type Ask, ask, REQUEUE } from "../asks/ask.ts";
import { describeFailedChecks } from "../check_results.ts";
import type { CheckResult } from "../events.ts";
import type { Facts } from "../facts.ts";
import { hasWork } from "../progress.ts";
import { park, type Stage, type Step } from "./stage.ts";

export const baseline: Stage = { roles: [], steps };

function steps(facts: Facts): Step[] {
  const { baseline, base } = facts.progress;
  if (!baseline) return [{ kind: "baseline" }];
  return baseline.passed || base.red ? [] : park(redBase(facts, baseline.results));
}

function redBase(facts: Facts, results: CheckResult[]): Ask {
  const { ref, commit } = facts.progress.base;
  const names = results.filter((result) => !result.passed).map((result) => `"${result.name}"`).join(", ");
  return ask(facts, "red_base", ["red_base"], {
    question: `Check ${names} already fails on the base (${ref} at ${commit.slice(0, 7)}). ` +
      "Will you fix that first, or is this feature meant to?",
    evidence: describeFailedChecks(results),
    // Work is tied to the base that it was done on, so a later fix would not reach it.
    actions: [...hasWork(facts.progress) ? [] : [{ ...REQUEUE, after: `commit a fix to ${ref}` }], {
      ...REQUEUE,
      red_base: true,
    }],
  });
}

export function setupFailed(facts: Facts, evidence: string): Ask {
  return ask(facts, "surroundings", ["setup_failed"], {
    question:
      "The workspace set-up fails on the base commit, so no task is at fault. What does a fresh checkout need?",
    evidence: [evidence],
    actions: [{ ...REQUEUE, after: "set workspace.setup or workspace.copy in harness.config.json" }],
  });
}
