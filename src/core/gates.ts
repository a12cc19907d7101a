// The gates: may this action happen, given these facts? Every front asks here.
import { describeTrip, escalationOf, tripsAgainst } from "./breaker.ts";
import { chainFolder, describeProblem, INTEGRATION } from "./chain.ts";
import { blockersOf, currentGraph, type Facts, isApproved, lapsedParts } from "./facts.ts";
import { hint, RUN } from "./hint.ts";
import { taskProgress } from "./progress.ts";
import type { Refusal } from "./refusal.ts";
import { isForceable, overBudget, problemsOf } from "./requirements.ts";
import { confirmationOf, isStrict, securityPass } from "./strict.ts";
import { awaitingAcknowledgement, isVersioned } from "./version.ts";

/** May a developer be sent to work on this task, with this prompt? Gates G0 to G6 and the requirements. */
export function dispatchGate(facts: Facts, task: string, prompt: string): Refusal | undefined {
  const { id, config, progress } = facts;
  if (progress.closed) {
    return { rule: "G0", evidence: `Feature ${id} is ${progress.closed.type}`, next: RUN.status(id) };
  }
  const excess = overBudget(prompt, "dispatch_prompt_max", config);
  if (excess) {
    const next = `split the task, shorten its contracts or raise the limit; then agent-harness approve ${id}`;
    return { rule: "G6", evidence: `The prompt for task ${task} ${excess}`, next };
  }
  const unapproved = approvalGate(facts);
  if (unapproved) return unapproved;
  const graph = currentGraph(facts);
  if (!graph || (task !== INTEGRATION && !graph.order.includes(task))) {
    const evidence = graph ? `The task graph has no task ${task}` : "The task graph is older than the plan";
    return {
      rule: "G2",
      evidence,
      next: graph ? RUN.status(id) : `a person runs agent-harness approve ${id}`,
    };
  }
  const ask = hint`a person answers the question in ${RUN.status(id)}`;
  const escalation = escalationOf(facts, task);
  if (escalation) {
    return { rule: "G5", evidence: `Task ${task} may not be retried (${escalation})`, next: ask };
  }
  const trips = tripsAgainst(facts, task).map(describeTrip);
  if (trips.length > 0) {
    return { rule: "G3", evidence: `The breaker is tripped: ${trips.join(", ")}`, next: ask };
  }
  const blockers = blockersOf(facts, task).join(", ");
  if (blockers) {
    return { rule: "G4", evidence: `Task ${task} waits for ${blockers}`, next: `finish ${blockers}` };
  }
  if (taskProgress(progress, task).done) {
    return { rule: "G5", evidence: `Task ${task} is done`, next: RUN.status(id) };
  }
  return undefined;
}

/** May this tree be committed? Only if it is the very one that was checked and reviewed. */
export function commitGate(facts: Facts, changeset: string): Refusal | undefined {
  const unapproved = approvalGate(facts);
  if (unapproved) return unapproved;
  const { done, verdicts } = taskProgress(facts.progress, INTEGRATION);
  const reviewed = verdicts.at(-1)?.changeset;
  const next = RUN.status(facts.id);
  if (!done || blockersOf(facts, INTEGRATION).length > 0) {
    return {
      rule: "commit",
      evidence: "The whole change has not passed its checks and integration review",
      next,
    };
  }
  if (reviewed === changeset) return versionGate(facts) ?? strictGate(facts, changeset);
  return {
    rule: "commit",
    evidence: `The files are changeset ${changeset}, but ${reviewed} was reviewed`,
    next,
  };
}

function strictGate({ id, progress }: Facts, changeset: string): Refusal | undefined {
  if (!isStrict(progress)) return undefined;
  if (!securityPass(progress)) {
    const evidence = "The whole change has not passed its security review";
    return { rule: "commit", evidence, next: RUN.status(id) };
  }
  if (confirmationOf(progress, changeset)) return undefined;
  const next = `a person runs agent-harness approve ${id}`;
  return { rule: "commit", evidence: "No person has confirmed this change", next };
}

/** V1 to V3: no major dependency change is unacknowledged, the version is settled, and there is a history. */
function versionGate(facts: Facts): Refusal | undefined {
  const { id, config: { gates, versioning }, progress: { version, accepted, milestones } } = facts;
  if (!isVersioned(facts) || !gates.commit_requires_version) return undefined;
  const waiting = awaitingAcknowledgement(facts).join(", ");
  if (waiting) {
    const next = `a person runs agent-harness approve ${id}`;
    return { rule: "V1", evidence: `A major dependency change is not acknowledged: ${waiting}`, next };
  }
  if (version?.tree !== accepted) {
    return {
      rule: "V2",
      evidence: "The version of this tree is not settled",
      next: `agent-harness version bump ${id}`,
    };
  }
  if (milestones.length > 0 || !versioning.require_dev_history) return undefined;
  return {
    rule: "V3",
    evidence: "The history has no entry",
    next: `agent-harness version snapshot ${id} integrated`,
  };
}

/** G1. Without an approval, the first unmet requirement is the more useful thing to say. */
function approvalGate(facts: Facts): Refusal | undefined {
  if (isApproved(facts)) return undefined;
  const { id, config } = facts;
  const problem = config.requirements.enabled ? problemsOf(facts).find(isForceable) : undefined;
  if (problem) {
    const evidence = describeProblem(problem, chainFolder(id));
    return { rule: problem.rule, evidence, next: `agent-harness validate ${id}` };
  }
  const lapsed = lapsedParts(facts).join(", ");
  const evidence = lapsed
    ? `The approval lapsed, since these changed: ${lapsed}`
    : "The plan is not approved";
  return { rule: "G1", evidence, next: `a person runs agent-harness approve ${id}` };
}
