// The reviewed tree is committed.
import { ANSWER, type Ask, ask, REQUEUE } from "../asks/ask.ts";
import type { Facts } from "../facts.ts";
import { park, type Stage, type Step } from "./stage.ts";

export const commit: Stage = { roles: [], steps };

function steps(facts: Facts): Step[] {
  const { commitRefusal } = facts.progress.sinceResume;
  if (commitRefusal) return park(commitRefused(facts, commitRefusal.output));
  return [{ kind: "commit" }];
}

function commitRefused(facts: Facts, output: string): Ask {
  return ask(facts, "commit_hook", ["commit_hook"], {
    question:
      "The repository's own commit hook refused the reviewed change. Is the hook at fault, or the change?",
    evidence: [output],
    actions: [{ ...REQUEUE, after: "mend the hook" }, { ...ANSWER, meaning: "send a developer" }],
  });
}
