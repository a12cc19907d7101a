// The commits of a feature that makes one for each task: those made, and those owed.
import { INTEGRATION } from "./chain.ts";
import type { Entry, EntryOf } from "./events.ts";

export interface TaskCommits {
  /** Oldest first. `tree` is the feature's tree as the task left it, which a hook may have reformatted. */
  made: { commit: string; tree: string }[];
  /** In the order in which they passed. */
  owed: { task: string; tree: string }[];
}

interface Holder {
  opened: EntryOf<"opened">;
  base: EntryOf<"based">;
  taskCommits: TaskCommits;
}

export function followTaskCommits({ opened, taskCommits: { made, owed } }: Holder, entry: Entry): void {
  if (!opened.commit_per_task) return;
  if (entry.type === "judged" && entry.task !== INTEGRATION && entry.verdict.status === "pass") {
    if (entry.accepted) owed.push({ task: entry.task, tree: entry.accepted });
  } else if (entry.type === "task_committed") {
    const settled = owed.shift();
    if (settled && entry.commit) made.push({ commit: entry.commit, tree: settled.tree });
  }
}

/** What the feature's next commit goes on top of. */
export function lastCommitOf({ base, taskCommits }: Holder): { commit: string; tree: string } {
  return taskCommits.made.at(-1) ?? base;
}
