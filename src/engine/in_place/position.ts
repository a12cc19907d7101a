// Where a feature stands, for an orchestrator that has lost its context or is about to stop.
import { join } from "node:path";
import { describeTrip, statusOf, tripsOf } from "../../core/breaker.ts";
import { chainFolder, INTEGRATION } from "../../core/chain.ts";
import { plannedTasks } from "../../core/facts.ts";
import { nextSteps } from "../../core/next_step.ts";
import { taskProgress } from "../../core/progress.ts";
import { isAgentStep, type Step } from "../../core/stages/stage.ts";
import { oneLine } from "../../core/text.ts";
import { waveOf } from "../../core/waves.ts";
import { writeAtomic } from "../../exec/system/files.ts";
import type { Active } from "./active.ts";
import { notePosition, stampOfPosition } from "./noted_position.ts";
import { runningCalls } from "../feature/binding.ts";

export interface Position {
  feature: string;
  stage: string;
  /** Each task with its status. */
  tasks: string[];
  /** The tasks that are under way or due. */
  current: string[];
  trips: string[];
  /** What happens next, in words. */
  step: string;
  waitsFor: "orchestrator" | "agents" | "person";
}

export function positionOf({ feature, binding }: Active): Position {
  const facts = feature.facts();
  const { stage, steps } = nextSteps(facts);
  const running = runningCalls(binding).map(({ step }) => step);
  const wave = running.length > 0 ? running : waveOf(steps);
  return {
    feature: facts.id,
    stage,
    tasks: plannedTasks(facts).map(({ id }) => `${id} (${statusOf(facts, id)})`),
    current: wave.flatMap((step) => "task" in step && step.task ? [step.task] : []),
    trips: tripsOf(facts).map(describeTrip),
    step: binding.solo
      ? "finish the task yourself, then run agent-harness complete"
      : oneLine((running.length > 0 ? "wait for " : "") + wave.map(describeStep).join(", "), 600),
    waitsFor: running.length > 0 ? "agents" : facts.progress.parked ? "person" : "orchestrator",
  };
}

function describePosition({ feature, stage, tasks, current, trips, step }: Position): string {
  return Object.entries({
    "FEATURE": feature,
    "ARTIFACTS": chainFolder(feature),
    "PIPELINE PHASE": stage,
    "TASKS": oneLine(tasks.join(", "), 1500) || "none planned yet",
    "CURRENT TASK": oneLine(current.join(", "), 500) || "none",
    "BREAKER HEALTH": trips.length > 0 ? `tripped (${trips.join(", ")})` : "ok",
    "NEXT STEP": step,
  }).map(([label, value]) => `- **${label}:** ${value}`).join("\n");
}

export async function savePosition(active: Active): Promise<void> {
  const text = `# Pipeline context\n\n${describePosition(positionOf(active))}\n`;
  writeAtomic(join(active.feature.folder, "pipeline-context.md"), text);
  await rememberPosition(active);
}

/** Describes it, and notes that for the start of the next session. */
export async function rememberPosition(active: Active): Promise<string> {
  const { feature, binding } = active;
  const stamp = stampOfPosition(binding);
  const { progress } = (await feature.refresh()).facts();
  const text = describePosition(positionOf(active));
  // No file here shows a teammate's entry, or a commit made by hand after the review.
  const isLocal = !feature.project.team && feature.home === binding.root &&
    !taskProgress(progress, INTEGRATION).done;
  if (isLocal) notePosition(binding, stamp, text);
  return text;
}

export function describeStep(step: Step): string {
  if (step.kind === "park") return `a person answers: ${step.park.question}`;
  const task = "task" in step && step.task ? ` for ${step.task}` : "";
  return (isAgentStep(step) ? `the ${step.role}` : step.kind.replace("_", " ")) + task;
}
