// What a stage is, and the steps that it can ask for.
import type { Ask } from "../asks/ask.ts";
import { faultyDocument } from "../asks/hold_ups.ts";
import type { Drafter, Problem } from "../chain.ts";
import type { Facts } from "../facts.ts";
import type { ScriptStep } from "../lifecycle.ts";
import type { Role } from "../roles.ts";

export interface Stage {
  /** Those that it may call on. */
  roles: Role[];
  /** What could run now, or nothing once the stage is complete. */
  steps(facts: Facts): Step[];
}

/** A step that takes an agent, and so costs tokens. */
export type AgentStep =
  | { kind: "draft"; role: Drafter; task?: undefined }
  | { kind: "implement"; role: "developer"; task: string }
  | { kind: "test"; role: "tester"; task?: undefined }
  | { kind: "review"; role: "reviewer" | "security"; task: string };

export type Step =
  | AgentStep
  | { kind: "schedule" | "auto_approve" | "baseline" | "withdraw_tests" | "version" | "commit" }
  /**
   * Passes a task with no call. Its review is switched off, or the whole change is one task and is reviewed once:
   * as that task, or as the whole.
   */
  | { kind: "skip_review"; task: string; because: "waiver" | "task_review" | "whole" }
  | { kind: "check" | "commit_task"; task: string }
  | ScriptStep
  | { kind: "park"; park: Ask };

export function isAgentStep(step: Step): step is AgentStep {
  return "role" in step;
}

/** A faulty document may be a person's own, so an agent rewrites it only once they have answered. */
export function mend(facts: Facts, role: Drafter, problems: Problem[]): Step[] {
  if (problems.length === 0) return [];
  return isAnswered(facts) ? draft(role) : park(faultyDocument(facts, problems));
}

/** An answer is used up once the tasks have gone on with it. */
export function isAnswered(facts: Facts): boolean {
  return facts.progress.sinceResume.answered && !facts.progress.sinceResume.dispatched;
}

export function draft(role: Drafter): Step[] {
  return [{ kind: "draft", role }];
}

export function park(park: Ask): Step[] {
  return [{ kind: "park", park }];
}

/** One repair request follows an unusable reply; then a person is asked. */
export const REPLIES_PER_STEP = 2;
