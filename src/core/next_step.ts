// The pipeline itself: one pure function from a feature's facts to what happens next.
// A first run, a restart and a requeue all ask this same question.
import type { Ask } from "./asks/ask.ts";
import { breakerTripped } from "./asks/breaker.ts";
import { needsAmendment, noUsableReply } from "./asks/hold_ups.ts";
import { tripsAgainst, tripsOf } from "./breaker.ts";
import { checksOf, type Facts, hasTester, pendingRequest } from "./facts.ts";
import { dueScripts } from "./lifecycle.ts";
import { refusalsOf } from "./progress.ts";
import type { Role } from "./roles.ts";
import { noChecks } from "./stages/approval.ts";
import { isAgentStep, park, REPLIES_PER_STEP, type Step } from "./stages/stage.ts";
import { type StageName, STAGES, stagesOf } from "./stages/tracks.ts";

export interface Next {
  stage: StageName | "committed" | "completed" | "abandoned";
  /** In schedule order. They do not depend on each other, and there are none once the feature is closed. */
  steps: Step[];
}

export function nextSteps(facts: Facts): Next {
  const { closed, parked } = facts.progress;
  if (closed) return { stage: closed.type, steps: [] };
  for (const stage of stagesOf(facts.progress)) {
    const steps = STAGES[stage].steps(facts);
    if (steps.length === 0) continue;
    if (parked) return { stage, steps: park(parked.park) };
    const due = blind(facts, affordable(facts, viable(facts, steps)));
    const scripts = dueScripts(facts, stage, due);
    return { stage, steps: scripts.length > 0 ? scripts : due };
  }
  throw new Error("A track must end with a stage that closes the feature");
}

/** The roles that the feature may still need, so that a missing CLI is found before anything is spent. */
export function rolesOf(facts: Facts): Role[] {
  const { stage, steps } = nextSteps(facts);
  const track = stagesOf(facts.progress);
  if (steps.length === 0 || facts.progress.parked) return [];
  return [
    ...new Set(track.slice(track.findIndex((name) => name === stage)).flatMap((name) => STAGES[name].roles)),
  ].filter((role) => role !== "tester" || hasTester(facts));
}

/** No agent is paid to draft a feature whose checks cannot run. */
function viable(facts: Facts, steps: Step[]): Step[] {
  if (!steps.some(({ kind }) => kind === "draft")) return steps;
  const trial = checksOf(facts).length === 0 ? park(noChecks(facts)) : STAGES.baseline.steps(facts);
  return trial.length > 0 ? trial : steps;
}

/** The tester's files leave the tree before any developer is shown it, and before they are written again. */
function blind({ progress }: Facts, steps: Step[]): Step[] {
  const isSeen = progress.tester.joined.files.length > 0 &&
    steps.some(({ kind }) => kind === "implement" || kind === "test");
  return isSeen ? [{ kind: "withdraw_tests" }] : steps;
}

/** Holds back agents while the breaker is open. Free steps still run, and so do tasks beside one that is stuck. */
function affordable(facts: Facts, steps: Step[]): Step[] {
  const paid = steps.filter(isAgentStep);
  if (paid.length === 0) return steps;
  const stop = reasonToStop(facts, paid);
  if (!stop) return steps;
  const free = steps.filter((step) =>
    !isAgentStep(step) || !reasonToStop(facts, [step], tripsAgainst(facts, step.task))
  );
  return free.length > 0 ? free : park(stop);
}

function reasonToStop(
  facts: Facts,
  steps: { role: Role; task?: string }[],
  trips = tripsOf(facts),
): Ask | undefined {
  if (trips[0]) return breakerTripped(facts, trips[0], trips);
  const exhausted = steps.map(({ role, task }) => refusalsOf(facts.progress, role, task))
    .find((replies) => replies.length >= REPLIES_PER_STEP);
  return exhausted && noUsableReply(facts, exhausted);
}

/** The question that the feature waits on, or will as soon as a loop reaches it. */
export function openAsk(facts: Facts): Ask | undefined {
  const request = pendingRequest(facts);
  if (request && !request.task && !facts.progress.closed) return needsAmendment(facts, request);
  const [step] = nextSteps(facts).steps;
  return step?.kind === "park" ? step.park : undefined;
}
