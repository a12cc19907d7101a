// Runs one agent step: a fresh process in a workspace, metered as it goes and judged when it ends.
import { mayWrite, type Player } from "../agents/casting.ts";
import { instructionsFor } from "../agents/prompts.ts";
import type { CallEvent, CallResult } from "../agents/provider.ts";
import { createProvider } from "../agents/providers.ts";
import { allowanceOf, isOverBudget, spendOf } from "../core/budget.ts";
import { roleSettings } from "../core/config.ts";
import type { Event } from "../core/events.ts";
import { checksOf, commandsOf, type Facts, setupOf } from "../core/facts.ts";
import { dispatchGate } from "../core/gates.ts";
import type { AgentStep } from "../core/next_step.ts";
import { taskProgress } from "../core/progress.ts";
import { refusedByGate } from "../core/questions.ts";
import { createRunner } from "../exec/runner.ts";
import { assign, type Assignment } from "../pipeline/calls/assignment.ts";
import { meterCall } from "../pipeline/calls/call_meter.ts";
import { submit } from "../pipeline/calls/submit.ts";
import { parkForSetup } from "../pipeline/checking/checks.ts";
import { besideOthers } from "../pipeline/checking/turns.ts";
import { park } from "../pipeline/decisions/decisions.ts";
import type { Feature } from "../pipeline/feature.ts";
import type { Clone } from "../pipeline/workspaces/clone.ts";
import { leftoversIn, restoreLeftovers } from "../pipeline/workspaces/leftovers.ts";
import type { Surroundings } from "../pipeline/workspaces/pool.ts";
import type { AuditTrail } from "./audit_trail.ts";
import { CallTrail } from "./call_trail.ts";
import { guardCall } from "./guard.ts";
import { LineUp } from "./line_up.ts";
import { Halt, type Purse, type UsageLimits } from "./night.ts";
import type { Departures, Overrides } from "./overrides.ts";

export interface Night {
  limits: UsageLimits;
  purse: Purse;
  overrides: Overrides;
  departures: Departures;
  trail: AuditTrail;
}

export async function runAgentStep(
  feature: Feature,
  step: AgentStep,
  surroundings: Surroundings,
  night: Night,
): Promise<void> {
  const { signal } = surroundings;
  const { purse } = night;
  const lineUp = new LineUp(feature, step, night);
  const player = lineUp.firstFree();
  // Much can change in a long wait, so the next step is asked for afresh after it.
  if (!player) return await lineUp.wait(signal);

  const task = step.kind === "implement" ? step.task : undefined;
  using workspace = surroundings.clones.borrow(feature, { signal, task });
  const assignment = await assign(feature, step, workspace);
  if (task !== undefined && !await admitDeveloper(feature, task, assignment, workspace)) return;
  using _turn = task === undefined ? undefined : await besideOthers(feature.project, "developers");
  signal.throwIfAborted();

  night.departures.record(feature, player.provider);
  const share = purse.take();
  const call = crypto.randomUUID().slice(0, 8);
  const { outcome, usage, model, deniedCommands } = await callAgent(feature, assignment, night, {
    call,
    player,
    cwd: workspace.dir,
    env: workspace.env,
    dollars: share.dollars,
    signal,
  });
  const ended: Event = { type: "call_ended", call, outcome: outcome.kind, usage, model };
  const overBudget = usage !== null && isOverBudget(feature.note({ type: "call_used", call, usage }));
  share.settle(usage?.cost_usd ?? 0, outcome.kind === "stopped" && !signal.aborted && !overBudget);
  const finished = outcome.kind === "replied" || outcome.kind === "failed";
  const tree = await workspace.snapshot();
  await submit(feature, assignment, {
    outcome: finished ? outcome : { kind: "interrupted" },
    tree,
    leftovers: task === undefined ? undefined : await leftoversIn(workspace, task, assignment.from, tree),
    denied: deniedCommands,
    ended,
  });

  if (finished) lineUp.answered(player);
  if (outcome.kind === "unusable") throw new Halt("operational", outcome.reason, { hint: outcome.hint });
  if (outcome.kind === "limited") lineUp.limited(player, outcome);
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
  if (refusal?.rule === "G6") await park(feature, refusedByGate(refusal));
  if (refusal) return false;
  // A set-up that the task's own work broke is the developer's to mend.
  const { work, failure } = taskProgress(facts.progress, task);
  restoreLeftovers(feature, work, workspace);
  if (!workspace.broken || work || failure) return true;
  await parkForSetup(feature, workspace.broken);
  return false;
}

interface CallTerms {
  call: string;
  player: Player;
  cwd: string;
  env: Clone["env"];
  dollars: number;
  signal: AbortSignal;
}

async function callAgent(
  feature: Feature,
  { step, step: { role, task }, agent, attempt, prompt, skills }: Assignment,
  { overrides, trail }: Night,
  { call, player: { provider, model }, cwd, env, dollars, signal }: CallTerms,
): Promise<CallResult> {
  const { config, repository } = feature.project;
  const { allow, network } = roleSettings(config, role);
  const facts = feature.record({ type: "call_started", call, role, task, attempt, provider, model, skills });
  const maxCostUsd = Math.min(dollars, dollarsLeft(facts));
  const meter = meterCall(feature, call, task ?? role, dollars);
  const printsEvents = !Object.hasOwn(config.providers, provider);
  using callTrail = new CallTrail(trail, feature, { call, prompt, printsEvents });

  using guard = guardCall(feature, call, step, cwd);
  const onEvent = (event: CallEvent): void => {
    guard.takeRulings();
    meter.take(event);
    if (event.type === "tool") callTrail.tool(event.name, event.detail);
  };
  const commands = commandsOf(facts, step.task).concat(setupOf(facts)?.command ?? []);
  const timeouts = checksOf(facts, step.task).map(({ timeout }) => timeout);
  const result = await createProvider(provider, config.providers, repository.root).call({
    role,
    feature: feature.id,
    task,
    attempt,
    instructions: instructionsFor(agent),
    prompt,
    cwd,
    env,
    model,
    permissions: { write: mayWrite(role), commands, allow, network },
    guard: guard.hook,
    commandTimeout: Math.max(0, ...timeouts),
    timeout: overrides.timeout ?? config.loop.agent_timeout,
    idleTimeout: config.loop.idle_timeout,
    maxCostUsd: Number.isFinite(maxCostUsd) ? maxCostUsd : undefined,
    runner: createRunner(feature.project),
    signal: AbortSignal.any([signal, meter.spent]),
    onEvent,
    onOutput: (text, stream) => callTrail.output(text, stream),
  });
  if (result.outcome.kind === "replied") callTrail.reply(result.outcome.reply);
  return result;
}

function dollarsLeft(facts: Facts): number {
  const limit = (allowanceOf(facts).cost_usd ?? Infinity) * facts.config.circuit_breaker.burndown.halt_pct /
    100;
  return limit - spendOf(facts.progress).cost_usd;
}
