// Dependency changes are weighed, and the version is settled.
import { ANSWER, APPROVE, type Ask, ask, REJECT } from "../asks/ask.ts";
import { INTEGRATION } from "../chain.ts";
import type { Facts } from "../facts.ts";
import { taskProgress } from "../progress.ts";
import { oneLine } from "../text.ts";
import { awaitingAcknowledgement, isVersioned } from "../version.ts";
import { park, type Stage, type Step } from "./stage.ts";

export const version: Stage = { roles: [], steps };

function steps(facts: Facts): Step[] {
  if (!isVersioned(facts)) return [];
  const { version, accepted, isVersionStale, reopened, sinceResume } = facts.progress;
  const { done, failure } = taskProgress(facts.progress, INTEGRATION);
  // Until a merge is mended, a manifest may hold conflict markers.
  if (reopened && !done && (failure || sinceResume.rewrites.at(-1)?.files.length)) return [];
  if (version?.tree !== accepted || isVersionStale) return [{ kind: "version" }];
  // A person who refused the change has sent a developer to take it back.
  const waiting = facts.config.gates.commit_requires_version && !failure
    ? awaitingAcknowledgement(facts)
    : [];
  return waiting.length > 0 ? park(majorDependencies(facts, waiting)) : [];
}

function majorDependencies(facts: Facts, changes: string[]): Ask {
  return ask(facts, "dependencies", ["major_dependency"], {
    question: `This feature makes a major dependency change: ${
      oneLine(changes.join(", "), 300)
    }. Do you accept it?`,
    evidence: changes,
    actions: [APPROVE, REJECT, { ...ANSWER, meaning: "send a developer" }],
  });
}
