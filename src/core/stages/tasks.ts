// Each task is built, checked and reviewed, once those that it waits for have passed.
import { INTEGRATION } from "../chain.ts";
import { currentGraph, type Facts, unfinishedTasks } from "../facts.ts";
import { taskProgress } from "../progress.ts";
import type { Stage, Step } from "./stage.ts";

export const tasks: Stage = { roles: ["developer", "reviewer"], steps };

function steps(facts: Facts): Step[] {
  const [owed] = facts.progress.taskCommits.owed;
  if (owed) return [{ kind: "commit_task", task: owed.task }];
  const { order = [], edges = [] } = currentGraph(facts) ?? {};
  const open = new Set(unfinishedTasks(facts).map((task) => task.id));
  const blocked = new Set(edges.filter((edge) => open.has(edge.from)).map((edge) => edge.to));
  return order.filter((id) => open.has(id) && !blocked.has(id)).map((id) => advance(facts, id));
}

export function advance({ progress }: Facts, task: string): Step {
  const { submitted, failure, checked } = taskProgress(progress, task);
  if (!submitted && (failure || task !== INTEGRATION)) return { kind: "implement", role: "developer", task };
  return checked?.passed ? { kind: "review", role: "reviewer", task } : { kind: "check", task };
}
