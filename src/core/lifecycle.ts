// When a project's lifecycle scripts are due. It follows from the journal, so a restart skips none.
import { INTEGRATION } from "./chain.ts";
import type { Facts } from "./facts.ts";
import { isSamePhase, type Phase, taskProgress } from "./progress.ts";

export interface ScriptStep extends Phase {
  kind: "scripts";
  edge: "pre" | "post";
}

interface Upcoming {
  kind: string;
  role?: string;
  task?: string;
}

const PHASE_OF_STEP: Record<string, string> = { implement: "code", check: "test", review: "review" };

export const TASK_PHASES = Object.values(PHASE_OF_STEP);

/** The events that tell of what has happened, which no script can take back. */
export const NOTICES = ["parked", "committed", "completed", "landed", "run_ended"] as const;

const OTHER_NAMES: Record<string, string> = {
  pre_architect: "pre_architecture",
  post_architect: "post_architecture",
  pre_security_review: "pre_security",
  post_security_review: "post_security",
  post_commit: "committed",
};

/** A script is named for its event, and anything may follow a dash or a dot. */
export function eventOf(file: string): string {
  const event = file.toLowerCase().replace(/[-.].*/s, "");
  return OTHER_NAMES[event] ?? event;
}

export function isBlocking(file: string): boolean {
  return /-blocking\b/i.test(file);
}

export function scriptsFor({ config }: Pick<Facts, "config">, event: string): string[] {
  return Object.keys(config.hooks ?? {}).filter((file) => eventOf(file) === event);
}

/** What has to run before these steps: the end of each phase that is over, then the start of each new one. */
export function dueScripts(facts: Facts, stage: string, steps: Upcoming[]): ScriptStep[] {
  const isWatched = ({ name, task }: Phase): boolean =>
    ["pre", "post"].some((edge) => scriptsFor(facts, `${edge}_${name}`).length > 0) &&
    // Of a task that an agent does by itself, the harness sees only the checks and the commit.
    (!facts.progress.solo || name === "commit" || name === "test" && task !== INTEGRATION);
  const current = [{ name: stage }, ...steps.flatMap((step) => phaseOf(facts, step) ?? [])].filter(isWatched);
  const { phases: open } = facts.progress;
  const missing = (these: Phase[], among: Phase[]): Phase[] =>
    these.filter((phase) => !among.some((other) => isSamePhase(phase, other)));
  const ended = missing(open, current).at(-1);
  if (ended) return [{ kind: "scripts", edge: "post", ...ended }];
  const [begun] = missing(current, open);
  return begun ? [{ kind: "scripts", edge: "pre", ...begun }] : [];
}

function phaseOf({ progress }: Facts, { kind, role, task }: Upcoming): Phase | undefined {
  // The base is tried ahead of its stage, before the first agent is paid.
  if (kind === "baseline") return { name: kind };
  const name = PHASE_OF_STEP[kind];
  if (!name || !task || role === "security") return undefined;
  return { name, task, attempt: taskProgress(progress, task).attempts + 1 };
}
