// Signing a plan, and sending it back.
import { defaultBudget } from "../../core/budget.ts";
import { chainFolder, describeProblem, DRAFTS, type Problem } from "../../core/chain.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { checksOf, currentGraph, type Facts, pendingRequest } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { taskProgress } from "../../core/progress.ts";
import { proofProblems } from "../../core/proofs.ts";
import { isForceable, problemsOf } from "../../core/requirements.ts";
import { noChecks } from "../../core/stages/approval.ts";
import { allProofProblems } from "../evidence/proofs.ts";
import type { Feature } from "../feature/feature.ts";
import { markMilestone } from "../feature/milestones.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import { schedule } from "../schedule.ts";
import { assertOpen, decide, type Decider, resumption, usableText, workAgain } from "./decide.ts";
import { addAnswer } from "./decisions.ts";
import { baselineDependencies } from "./dependencies.ts";
import { offeredSignature, signingOf } from "./signing.ts";

export interface ApproveOptions extends Decider {
  budget?: number;
  maxCostUsd?: number;
  /** Overrides the requirements gate, and logs what it overrode. */
  force?: boolean;
  /** Set when no person looked. */
  auto?: boolean;
  /** The signature of what the person was shown. Approval is refused if that has changed since. */
  shown?: Facts["signature"];
}

export async function approvePlan(feature: Feature, options: ApproveOptions = {}): Promise<Facts> {
  const { auto = false, by = auto ? "auto-approve" : currentUser(feature.project) } = options;
  assertUnchanged(feature.facts(), options.shown);
  const granted = auto ? [] : await grantRequest(feature, by);
  const { signature } = feature.facts();
  overriddenProblems(feature.facts(), options.force, await allProofProblems(feature, feature.facts()));
  if (!currentGraph(feature.facts())) await schedule(feature);
  await feature.update(async (facts): Promise<Event[]> => {
    assertUnchanged(facts, signature);
    const approval: EventOf<"approved"> = {
      ...await signingOf(feature, facts),
      by,
      relayed: options.relayed,
      auto,
      ...options.budget === undefined
        ? defaultBudget(facts, auto)
        : { budget: options.budget, budget_chosen: true },
      max_cost_usd: options.maxCostUsd ?? facts.progress.approval?.max_cost_usd ?? null,
      forced: overriddenProblems(facts, options.force),
    };
    return [
      approval,
      ...facts.progress.parked || granted.length > 0 ? resumption(facts, by) : [],
      ...granted,
    ];
  });
  await baselineDependencies(feature);
  await markMilestone(feature, "approved");
  await syncQueue(feature);
  return feature.facts();
}

/** Puts in place the plan that a pending amendment asks for. Returns what follows once that is signed. */
async function grantRequest(feature: Feature, by: string): Promise<Event[]> {
  const facts = feature.facts();
  const request = pendingRequest(facts);
  if (!request) return [];
  const { plan, reason, loosens, task, finished } = request;
  await feature.writeDocuments(() => [[DRAFTS.planner, plan]]);
  await feature.record({
    type: "amended",
    by,
    reason,
    loosens,
    version: facts.progress.amendments.length + 1,
  });
  const hasWorked = task && taskProgress(facts.progress, task).work;
  return hasWorked ? [workAgain(facts.progress, task, finished === true)] : [];
}

export function assertUnchanged(facts: Facts, shown: Facts["signature"] = {}): void {
  const [{ id }, signature] = [facts, offeredSignature(facts)];
  const changed = Object.keys(shown).filter((part) => shown[part] !== signature[part]);
  if (changed.length === 0) return;
  throw new HarnessError("refusal", `Changed while you were deciding: ${changed.join(", ")}`, {
    hint: hint`Look again: ${RUN.status(id)}`,
  });
}

/** Sends the plan back with this feedback, or turns down the amendment that is pending. */
export async function rejectPlan(feature: Feature, feedback: string, decider: Decider): Promise<void> {
  const text = usableText(feedback, `agent-harness reject ${feature.id} "<what to change>"`);
  const request = pendingRequest(feature.facts());
  if (request) await addAnswer(feature, request.reason, `No. ${text}`);
  await decide(feature, decider, (facts, { by }) => {
    if (request) return resumption(facts, by);
    if (facts.progress.opened.track === "quick") {
      throw new HarnessError("refusal", `Feature ${facts.id} is a quick task, which has no planner`, {
        hint: `Change its terms with agent-harness amend, or close it: agent-harness abandon ${facts.id}`,
      });
    }
    if (!facts.chain.plan) {
      throw new HarnessError("refusal", `Feature ${facts.id} has no plan to reject yet`, {
        hint: hint`See: ${RUN.status(facts.id)}`,
      });
    }
    return [{ type: "rejected", by, feedback: text }, ...resumption(facts, by)];
  });
}

/** Throws unless the plan may be signed. Returns the problems that signing it overrides. */
function overriddenProblems(facts: Facts, force = false, ofProofs = proofProblems(facts)): string[] {
  assertOpen(facts);
  const { id, chain } = facts;
  const problems = [...problemsOf(facts), ...ofProofs];
  const described = problems.map((problem) => describeProblem(problem, chainFolder(id)));
  const forceable = problems.every(isForceable);
  if (problems.length > 0 && !(force && forceable)) {
    const override = forceable
      ? `; or override them, on the record: agent-harness approve ${id} --force`
      : "";
    throw new HarnessError("refusal", [`Cannot approve ${id}:`, ...described].join("\n  "), {
      hint: chain.plan
        ? `Correct these, then approve again${override}`
        : "Have it planned first: agent-harness loop",
    });
  }
  if (checksOf(facts).length > 0) return described;
  const { evidence, next } = noChecks(facts);
  throw new HarnessError("refusal", `Cannot approve ${id}: ${evidence[0]}`, { hint: next });
}

/** Everything that stands between the feature and its approval. */
export function approvalProblems(facts: Facts): Problem[] {
  return [...problemsOf(facts), ...proofProblems(facts)];
}
