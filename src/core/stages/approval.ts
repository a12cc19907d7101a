// A person signs the documents, the checks and a budget.
import { APPROVE, type Ask, ask, REJECT, REQUEUE } from "../asks/ask.ts";
import { faultyDocument } from "../asks/hold_ups.ts";
import { proposeBudget } from "../budget.ts";
import {
  checksOf,
  currentGraph,
  type Facts,
  isApproved,
  lapsedParts,
  plannedTasks,
  setupOf,
  signedChecks,
  tasksIn,
} from "../facts.ts";
import { taskProgress } from "../progress.ts";
import { describeProof, proofFor } from "../proofs.ts";
import { problemsOf } from "../requirements.ts";
import { describeScope } from "../terms.ts";
import { formatNumber, oneLine, plural } from "../text.ts";
import { park, type Stage, type Step } from "./stage.ts";

export const approval: Stage = { roles: [], steps };

function steps(facts: Facts): Step[] {
  const problems = isApproved(facts) ? [] : problemsOf(facts);
  if (problems.length > 0) return park(faultyDocument(facts, problems));
  if (!currentGraph(facts)) return [{ kind: "schedule" }];
  if (checksOf(facts).length === 0) return park(noChecks(facts));
  if (isApproved(facts)) return [];
  const { opened, approval } = facts.progress;
  // What changed while agents worked may be their doing, so it is not signed unread.
  const auto = (opened.auto_approve || facts.config.loop.auto_approve) &&
    !(approval && facts.progress.sinceResume.dispatched);
  return auto ? [{ kind: "auto_approve" }] : park(needsApproval(facts));
}

function needsApproval(facts: Facts): Ask {
  const lapsed = lapsedParts(facts).join(", ");
  const { architecture } = facts.chain;
  const [tasks, setup] = [plannedTasks(facts), setupOf(facts)];
  const isDropped = (id: string): boolean =>
    taskProgress(facts.progress, id).done && tasksIn(facts, id).length === 0 &&
    id in (facts.progress.approval?.tasks ?? {});
  return ask(facts, "plan", [lapsed ? "approval_lapsed" : "needs_approval"], {
    question: lapsed
      ? `Do you approve the changes to: ${lapsed}? Finished work is kept if a task still covers its files.`
      : `Do you approve this plan of ${plural(tasks.length, "task")}, ` +
        `with a budget of ${formatNumber(proposeBudget(facts))} tokens?`,
    evidence: [
      ...architecture ? [`architecture: ${oneLine(architecture.recommendation, 300)}`] : [],
      ...tasks.map((task) => `task ${task.id}: ${describeScope(task)}`),
      ...[...facts.progress.tasks.keys()].filter(isDropped).map((id) =>
        `task ${id} has left the plan: its changes outside these footprints are taken back`
      ),
      ...signedChecks(facts).map((check) => `check ${check.name}: ${check.command}`),
      ...setup ? [`set-up: ${setup.command}`] : [],
      ...(facts.chain.discovery?.criteria ?? []).map(({ id, text }) =>
        `${id}: ${oneLine(text, 300)}\n  ${describeProof(proofFor(facts, id))}`
      ),
    ],
    actions: [APPROVE, REJECT],
  });
}

export function noChecks(facts: Facts): Ask {
  return ask(facts, "surroundings", ["no_checks"], {
    question: "Which command checks this project? Without one, nothing can show that the work is done.",
    evidence: [`No check is configured, and none was detected on ${facts.progress.base.ref}`],
    actions: [{ ...REQUEUE, after: 'add {"checks": {"test": "<command>"}} to harness.config.json' }],
  });
}
