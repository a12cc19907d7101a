// One call to an agent in a process of its own: journaled, guarded, metered, and stopped at its limits.
import { mayWrite, type Player } from "../../agents/casting.ts";
import type { CallResult, Provider } from "../../agents/provider.ts";
import { createProvider } from "../../agents/providers.ts";
import { allowanceOf, formatCost, isOverBudget, spendOf } from "../../core/budget.ts";
import { roleSettings } from "../../core/config.ts";
import type { EventOf } from "../../core/events.ts";
import { checksOf, commandsOf, type Facts, setupOf } from "../../core/facts.ts";
import type { Assignment } from "./assignment.ts";
import { meterCall, recordCallStart } from "./call_meter.ts";
import type { Feature } from "../feature/feature.ts";
import { type Project, runnerOf } from "../feature/project.ts";
import type { Clone } from "../workspaces/clone.ts";
import { CallTrail } from "../audit/call_trail.ts";
import { guardCall } from "./guard.ts";
import type { RunContext } from "./run_context.ts";

export interface Brief extends Pick<Assignment, "step" | "attempt" | "prompt" | "skills"> {
  instructions: string;
}

/** The caller records `ended`, in one write with what it makes of the reply. */
export type Called = CallResult & { ended: EventOf<"call_ended"> };

export function providerOf({ config, repository, providers = {} }: Project, name: string): Provider {
  return providers[name] ?? createProvider(name, config.providers, repository.root);
}

export async function callAgent(
  feature: Feature,
  { step, step: { role, task }, attempt, instructions, prompt, skills }: Brief,
  { provider, model }: Player,
  { dir: cwd, env, use: { signal } }: Clone,
  { budget, overrides, overrideLog, trail }: RunContext,
): Promise<Called> {
  const { project, project: { config } } = feature;
  await overrideLog.record(feature, provider);
  using share = budget.take();
  const call = await recordCallStart(feature, { role, task, attempt, provider, model, skills });
  const facts = feature.facts();
  const maxCostUsd = Math.min(share.dollars, dollarsLeft(facts));
  const meter = meterCall(feature, call, task ?? role, share.left);
  const printsEvents = !Object.hasOwn(config.providers, provider);
  using callTrail = trail && new CallTrail(trail, feature, { call, prompt, printsEvents });
  await using guard = guardCall(feature, call, step, cwd);

  const { allow, network } = roleSettings(config, role);
  const commands = commandsOf(facts, task).concat(setupOf(facts)?.command ?? []);
  const result = await providerOf(project, provider).call({
    role,
    feature: feature.id,
    task,
    attempt,
    instructions,
    prompt,
    cwd,
    env,
    model,
    permissions: {
      write: mayWrite(role, (await runnerOf(project).confinement()).confined),
      commands,
      allow,
      network,
    },
    guard: guard.hook,
    commandTimeout: Math.max(0, ...checksOf(facts, task).map(({ timeout }) => timeout)),
    timeout: overrides.timeout ?? config.loop.agent_timeout,
    idleTimeout: config.loop.idle_timeout,
    maxCostUsd: Number.isFinite(maxCostUsd) ? maxCostUsd : undefined,
    prices: config.prices,
    runner: runnerOf(project),
    signal: AbortSignal.any([signal, meter.spent]),
    onEvent(event) {
      guard.takeRulings();
      meter.take(event);
      if (event.type === "tool") callTrail?.tool(event.name, event.detail);
    },
    onOutput: (text, stream) => callTrail?.output(text, stream),
  });

  const { outcome, usage } = result;
  if (outcome.kind === "replied") callTrail?.reply(outcome.reply);
  const overBudget = usage !== null && isOverBudget(await feature.note({ type: "call_used", call, usage }));
  share.settle(usage?.cost_usd ?? 0, outcome.kind === "stopped" && !signal.aborted && !overBudget);
  if (result.isEstimated) {
    const cost = formatCost(usage?.cost_usd ?? 0);
    const message =
      `${provider} reported no usage for the ${role}'s call, so it counts as an estimated ${cost}`;
    await feature.record({ type: "warned", message });
  }
  return {
    ...result,
    ended: { type: "call_ended", call, outcome: outcome.kind, usage, model: result.model },
  };
}

function dollarsLeft(facts: Facts): number {
  const limit = (allowanceOf(facts).cost_usd ?? Infinity) * facts.config.circuit_breaker.burndown.halt_pct /
    100;
  return limit - spendOf(facts.progress).cost_usd;
}
