// Runs one agent step: a fresh process in a workspace, metered as it goes and judged when it ends.
import { instructionsFor } from "../../agents/prompts.ts";
import { promptTooLong } from "../../core/asks/hold_ups.ts";
import { dispatchGate } from "../../core/gates.ts";
import { taskProgress } from "../../core/progress.ts";
import type { AgentStep } from "../../core/stages/stage.ts";
import { parkForSetup } from "../evidence/baseline.ts";
import type { Feature } from "../feature/feature.ts";
import { park } from "../park.ts";
import type { Clone } from "../workspaces/clone.ts";
import { leftoversIn, restoreLeftovers } from "../workspaces/leftovers.ts";
import type { Workspaces } from "../workspaces/pool.ts";
import { besideOthers } from "../workspaces/turns.ts";
import { assign, type Assignment } from "./assignment.ts";
import { callAgent } from "./call.ts";
import { Fallbacks } from "./fallbacks.ts";
import { Halt } from "./halt.ts";
import type { RunContext } from "./run_context.ts";
import { submit } from "./submit.ts";

export async function runAgentStep(
  feature: Feature,
  step: AgentStep,
  workspaces: Workspaces,
  context: RunContext,
): Promise<void> {
  const { signal } = workspaces;
  const fallbacks = new Fallbacks(feature, step, context);
  const player = await fallbacks.firstFree();
  // Much can change in a long wait, so the next step is asked for afresh after it.
  if (!player) return await fallbacks.wait(signal);

  const task = step.kind === "implement" ? step.task : undefined;
  using workspace = workspaces.clones.borrow(feature, { signal, task, isTester: step.kind === "test" });
  const assignment = await assign(feature, step, workspace, { isInClone: true });
  if (task !== undefined && !await admitDeveloper(feature, task, assignment, workspace)) return;
  using _turn = task === undefined ? undefined : await besideOthers(feature.project, "developers");
  signal.throwIfAborted();

  const brief = { ...assignment, instructions: instructionsFor(assignment.agent) };
  const { outcome, deniedCommands, ended } = await callAgent(feature, brief, player, workspace, context);
  const finished = outcome.kind === "replied" || outcome.kind === "failed";
  // What a reviewer writes is thrown away.
  const tree = step.kind === "review" ? assignment.shown : await workspace.snapshot();
  await submit(feature, assignment, {
    outcome: finished ? outcome : { kind: "interrupted" },
    tree,
    isInClone: true,
    leftovers: task === undefined ? undefined : await leftoversIn(workspace, task, assignment.from, tree),
    denied: deniedCommands,
    ended,
  });

  if (finished) fallbacks.answered(player);
  if (outcome.kind === "unusable") throw new Halt("operational", outcome.reason, { hint: outcome.hint });
  if (outcome.kind === "limited" && !await fallbacks.after(player, outcome)) await fallbacks.announceWait();
}

/** The dispatch gates, and a workspace that the developer can run the checks in. Parks the feature if not. */
async function admitDeveloper(
  feature: Feature,
  task: string,
  { prompt }: Assignment,
  workspace: Clone,
): Promise<boolean> {
  const facts = feature.facts();
  const refusal = dispatchGate(facts, task, prompt);
  // Only G6 is news: for any other gate the facts have moved on, and the next step says where to.
  if (refusal?.rule === "G6") await park(feature, promptTooLong(feature.facts(), refusal));
  if (refusal) return false;
  // A set-up that the task's own work broke is the developer's to mend.
  const { work, failure } = taskProgress(facts.progress, task);
  restoreLeftovers(feature, work, workspace);
  if (!workspace.broken || work || failure) return true;
  await parkForSetup(feature, workspace.broken);
  return false;
}
