// Signing a plan, and sending it back.
import { join } from "node:path";
import { defaultBudget } from "../../core/budget.ts";
import { chainFolder, describeProblem, DRAFTS, INTEGRATION, type Problem } from "../../core/chain.ts";
import { parsePlan } from "../../core/documents/plan.ts";
import { HarnessError } from "../../core/error.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { checksOf, currentGraph, type Facts, isApproved, pendingRequest } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { nextSteps } from "../../core/next_step.ts";
import { type Progress, taskProgress } from "../../core/progress.ts";
import { proofProblems } from "../../core/proofs.ts";
import { isForceable, problemsOf } from "../../core/requirements.ts";
import { noChecks } from "../../core/stages/approval.ts";
import { mayChange } from "../../core/writer.ts";
import type { DocumentEdits } from "../../store/document_files.ts";
import { allProofProblems } from "../evidence/proofs.ts";
import type { Feature } from "../feature/feature.ts";
import { markMilestone } from "../feature/milestones.ts";
import { currentUser } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import { schedule } from "../schedule.ts";
import { addAnswer, assertOpen, decide, type Decider, resumption, usableText, workAgain } from "./decide.ts";
import { baselineDependencies } from "./dependencies.ts";
import { asRequested, offeredSignature, signedText, signingOf } from "./signing.ts";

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
  const { force, relayed } = options;
  const shown = { ...offeredSignature(feature.facts()), ...options.shown };
  if (!auto) {
    const offered = asRequested(feature.facts());
    overriddenProblems(offered, force, await allProofProblems(feature, offered));
  }
  const approved = await feature.update(async (now): Promise<Event[]> => {
    // A person may have had their say since the loop looked.
    if (auto && (changedSince(now, shown).length > 0 || nextSteps(now).steps[0]?.kind !== "auto_approve")) {
      return [];
    }
    assertUnchanged(now, shown);
    const request = auto ? undefined : pendingRequest(now);
    const edits: DocumentEdits = request ? [[DRAFTS.planner, request.plan]] : [];
    const facts = feature.factsWith(edits);
    const { progress } = facts;
    const approval: EventOf<"approved"> = {
      forced: overriddenProblems(facts, force),
      ...await signingOf(feature, facts),
      by,
      relayed,
      auto,
      ...options.budget === undefined
        ? defaultBudget(facts, auto)
        : { budget: options.budget, budget_chosen: true },
      max_cost_usd: options.maxCostUsd ?? progress.approval?.max_cost_usd ?? null,
    };
    const waiting = request?.task && taskProgress(progress, request.task).work
      ? [workAgain(progress, request.task, request.finished === true)]
      : [];
    return [
      ...await feature.asEvents(edits),
      ...request ? [amended(progress, { ...request, by })] : [],
      ...await disownedWork(feature, facts),
      approval,
      ...progress.parked || waiting.length > 0 ? resumption(facts, by) : [],
      ...waiting,
    ];
  });
  if (!isApproved(approved)) return approved;
  if (!currentGraph(approved)) await schedule(feature);
  await baselineDependencies(feature);
  await markMilestone(feature, "approved");
  await syncQueue(feature);
  return feature.facts();
}

export function amended(
  { amendments }: Progress,
  { by, reason, loosens }: Omit<EventOf<"amended">, "type" | "version">,
): EventOf<"amended"> {
  return { type: "amended", by, reason, loosens, version: amendments.length + 1 };
}

/** Takes back the finished work that the last plan allowed and this one does not, since nobody has approved that. */
async function disownedWork(feature: Feature, facts: Facts): Promise<Event[]> {
  const { approval, accepted, base, tester } = facts.progress;
  if (!approval || accepted === base.tree || approval.signature.plan === facts.signature.plan) return [];
  const before = {
    ...facts,
    chain: { ...facts.chain, plan: parsePlan(await signedText(feature, approval, "plan")) },
  };
  const reversal = (await feature.snapshots.changes(accepted, base.tree)).filter(({ path }) =>
    mayChange(before, INTEGRATION, path) && !mayChange(facts, INTEGRATION, path) &&
    !tester.joined.files.some((file) => file.path === path)
  );
  if (reversal.length === 0) return [];
  const tree = await feature.snapshots.overlay(accepted, reversal);
  await feature.snapshots.savePatch(
    tree,
    accepted,
    join(feature.dir, "leftovers", `${accepted.slice(0, 12)}.patch`),
  );
  return [{ type: "rewritten", tree, by: "plan", files: reversal.map(({ path }) => path) }];
}

function changedSince(facts: Facts, shown: Facts["signature"]): string[] {
  const signature = offeredSignature(facts);
  return Object.keys(shown).filter((part) => shown[part] !== signature[part]);
}

export function assertUnchanged(facts: Facts, shown: Facts["signature"] = {}): void {
  const changed = changedSince(facts, shown);
  if (changed.length === 0) return;
  throw new HarnessError("refusal", `Changed while you were deciding: ${changed.join(", ")}`, {
    hint: hint`Look again: ${RUN.status(facts.id)}`,
  });
}

/** Sends the plan back with this feedback, or turns down the amendment that is pending. */
export async function rejectPlan(feature: Feature, feedback: string, decider: Decider): Promise<void> {
  const text = usableText(feedback, `agent-harness reject ${feature.id} "<what to change>"`);
  const request = pendingRequest(feature.facts());
  if (request) await addAnswer(feature, request.reason, `No. ${text}`);
  await decide(feature, decider, (facts, { by }) => {
    if (request) return request.task ? resumption(facts, by) : [{ type: "amendment_refused", by }];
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
