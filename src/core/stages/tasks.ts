// Each task is built, checked and reviewed, once those that it waits for have passed.
import { INTEGRATION } from "../chain.ts";
import { currentGraph, type Facts, hasTester, unfinishedTasks } from "../facts.ts";
import { refusalsOf, taskProgress } from "../progress.ts";
import { REPLIES_PER_STEP, type Stage, type Step } from "./stage.ts";

export const tasks: Stage = { roles: ["developer", "tester", "reviewer"], steps };

function steps(facts: Facts): Step[] {
  const [owed] = facts.progress.taskCommits.owed;
  if (owed) return [{ kind: "commit_task", task: owed.task }];
  const { order = [], edges = [] } = currentGraph(facts) ?? {};
  const open = new Set(unfinishedTasks(facts).map((task) => task.id));
  const blocked = new Set(edges.filter((edge) => open.has(edge.from)).map((edge) => edge.to));
  return [
    ...order.filter((id) => open.has(id) && !blocked.has(id)).map((id) => advance(facts, id)),
    ...testing(facts),
  ];
}

/** The work never waits for a tester that gives no usable reply. */
function testing(facts: Facts): Step[] {
  const { progress } = facts;
  const { written, redo } = progress.tester;
  const isDue = hasTester(facts) && (!written || redo !== undefined);
  return isDue && refusalsOf(progress, "tester").length < REPLIES_PER_STEP
    ? [{ kind: "test", role: "tester" }]
    : [];
}

/** Its own checks and review would be those of the whole change over again. */
function isJudgedWhole(facts: Facts): boolean {
  const { chain, config, progress } = facts;
  const [only, ...others] = chain.plan?.tasks ?? [];
  const isPlain = only && others.length === 0 && Object.keys(only.checks).length === 0 &&
    !taskProgress(progress, only.id).work?.leftovers && !progress.opened.commit_per_task &&
    config.gates.commit_requires_integration_review;
  return !!isPlain && (chain.discovery?.isSmall || hasTester(facts));
}

export function advance(facts: Facts, task: string): Step {
  const { progress } = facts;
  const { submitted, failure, checked } = taskProgress(progress, task);
  if (task === INTEGRATION ? progress.isRevisionDue || !submitted && failure : !submitted) {
    return { kind: "implement", role: "developer", task };
  }
  if (task !== INTEGRATION && isJudgedWhole(facts)) return { kind: "skip_review", task, because: "whole" };
  if (!checked?.passed) return { kind: "check", task };
  return progress.solo
    ? { kind: "skip_review", task, because: "waiver" }
    : { kind: "review", role: "reviewer", task };
}
