// Where a feature stands by its own journal and documents, in the shape that `status --json` prints.
import type { Ask } from "../../core/asks/ask.ts";
import { describeTrip, statusOf, type TaskStatus, tripsOf, warningsOf } from "../../core/breaker.ts";
import { type Allowance, allowanceOf, type Spend, spendOf } from "../../core/budget.ts";
import { branchOf, INTEGRATION } from "../../core/chain.ts";
import { currentGraph, type Facts, isApproved, plannedTasks } from "../../core/facts.ts";
import { type Graded, gradesOf } from "../../core/grades.ts";
import { type Next, nextSteps, openAsk } from "../../core/next_step.ts";
import { commitOf, type Progress, taskProgress, unlandedCommit } from "../../core/progress.ts";
import { queueStatusOf } from "../../core/queue.ts";
import type { Worker } from "../team/team.ts";

export interface FeatureStatus {
  id: string;
  description: string;
  track: string;
  status: "pending" | "running" | "parked" | "done" | "abandoned";
  stage: Next["stage"];
  base: { ref: string; commit: string };
  branch: string;
  commit: string | null;
  /** The branch that it has landed on, and the address of its pull request. */
  landed: string | null;
  pull_request: string | null;
  approved: boolean;
  /** Empty until it is finished. */
  criteria: Graded[];
  tasks: { id: string; agent: string | null; status: TaskStatus; attempts: number }[];
  health: "ok" | "tripped";
  health_reasons: string[];
  warnings: string[];
  spend: Spend;
  budget: Allowance;
  /** The question that the feature waits on, or will as soon as a loop reaches it. */
  question: Ask | null;
  /** Why nothing is happening, when the cause lies outside the feature. */
  hold_up: string | null;
  /** What a person can do now, if anything. */
  next: string | null;
  /** In a team, who is running it. */
  worker?: Worker;
}

/** What follows from a feature's own files. */
export interface Summary {
  /** As if it were queued and idle, and no checkout held it. */
  status: FeatureStatus;
  /** False once it is closed, and while it is only a line in the queue. */
  mayRun: boolean;
  /** Its `hold_up` does not end by itself. */
  isStalled: boolean;
  updatedAt: string;
  /** The checkout in which it was opened. */
  home: string;
  /** In a team, the checkout that holds it. */
  activeIn?: string;
}

export function summaryOf(facts: Facts, home: string): Summary {
  const { closed, holdUp, updatedAt } = facts.progress;
  return {
    status: plainStatus(facts),
    mayRun: !closed,
    isStalled: holdUp?.type === "stalled",
    updatedAt,
    home,
  };
}

export function plainStatus(facts: Facts): FeatureStatus {
  const { id, progress } = facts;
  const { opened, base, closed, holdUp } = progress;
  const { stage } = nextSteps(facts);
  const question = openAsk(facts) ?? null;
  const reasons = closed ? [] : tripsOf(facts).map(describeTrip);
  const status = queueStatusOf(progress);
  return {
    id,
    description: opened.description,
    track: opened.track,
    status,
    stage,
    base: { ref: base.ref, commit: base.commit },
    branch: branchOf(id, opened.branch),
    commit: commitOf(progress),
    landed: progress.landed?.onto ?? null,
    pull_request: progress.pullRequest?.url ?? null,
    approved: closed ? progress.approval !== undefined : isApproved(facts),
    criteria: status === "done" ? gradesOf(facts) : [],
    tasks: tasksOf(facts),
    health: reasons.length > 0 ? "tripped" : "ok",
    health_reasons: reasons,
    warnings: [...closed ? [] : warningsOf(facts).values(), ...caveatsOf(progress)],
    spend: spendOf(progress),
    // A later config voids no approval of a feature that is over.
    budget: { ...allowanceOf(facts), ...closed && progress.approval && { tokens: progress.approval.budget } },
    question,
    hold_up: holdUp?.type === "stalled"
      ? holdUp.message
      : holdUp
      ? `Waiting until ${holdUp.until}: ${holdUp.reason}`
      : awaitedFeature(facts)
      ? `Waiting for feature ${opened.after}`
      : null,
    next: landingCommand(facts),
  };
}

/** The feature that has to be committed before this one can start. */
export function awaitedFeature({ progress: { opened, base, closed } }: Facts): string | undefined {
  return opened.after && !closed && base.ref !== branchOf(opened.after, opened.after_branch)
    ? opened.after
    : undefined;
}

/** What a reader of the evidence should know. */
function caveatsOf({ flaky, unconfined }: Progress): string[] {
  return [
    ...[...flaky].map((name) => `Check "${name}" is flaky: it failed and then passed on the same files`),
    ...unconfined ? [`Agents and checks ran with no sandbox: ${unconfined}`] : [],
  ];
}

function tasksOf(facts: Facts): FeatureStatus["tasks"] {
  const agents = new Map(plannedTasks(facts).map(({ id, agent }) => [id, agent]));
  const ids = currentGraph(facts)?.order ?? [...agents.keys()];
  const working = [...facts.progress.calls.values()].filter(({ ended }) => !ended).map(({ started }) =>
    started.task
  );
  return [...ids, ...facts.progress.tasks.has(INTEGRATION) ? [INTEGRATION] : []].map((id) => ({
    id,
    agent: agents.get(id) ?? null,
    status: working.includes(id) ? "in_progress" : statusOf(facts, id),
    attempts: taskProgress(facts.progress, id).attempts,
  }));
}

function landingCommand({ id, progress, progress: { imported } }: Facts): string | null {
  if (!unlandedCommit(progress)) return null;
  // The carried files are still in the checkout, uncommitted, where they would stop the merge.
  return `${imported?.carried.length ? "git stash --include-untracked, then " : ""}agent-harness land ${id}`;
}
