// One call to the interviewer: read-only, in a clone of the base, journaled and metered like any other.
import instructions from "../../../templates/interview.md" with { type: "text" };
import { bodyOf, SKILLS } from "../../agents/prompts.ts";
import type { CallOutcome, Provider } from "../../agents/provider.ts";
import { createProvider } from "../../agents/providers.ts";
import { allowanceOf, describeAllowance, isOverBudget } from "../../core/budget.ts";
import { roleSettings } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { createRunner } from "../../exec/runner.ts";
import { meterCall } from "../calls/call_meter.ts";
import { takeOver } from "../claim.ts";
import type { Feature } from "../feature.ts";
import type { Project } from "../project.ts";
import { ClonePool } from "../workspaces/pool.ts";

const role = "interviewer";

/** Throws if its CLI is not there. */
export function interviewerOf({ config, repository }: Project): Provider {
  const provider = createProvider(roleSettings(config, role).provider, config.providers, repository.root);
  provider.assertAvailable(role);
  return provider;
}

/** Returns the reply, and throws if there is none. */
export async function callInterviewer(feature: Feature, prompt: string, stop: AbortSignal): Promise<string> {
  const { project } = feature;
  using lease = feature.lease();
  if (!lease) throw new HarnessError("refusal", `Another process is working on ${feature.id}`);
  await takeOver(feature);
  assertAffordable(feature);
  const interviewer = interviewerOf(project);
  using clones = new ClonePool();
  using clone = clones.borrow(feature, { signal: stop, skipsSetup: true });
  await clone.show(feature.facts().progress.accepted);

  const { provider, model, allow, network } = roleSettings(project.config, role);
  const call = crypto.randomUUID().slice(0, 8);
  const attempt = feature.facts().progress.calls.size + 1;
  feature.record({ type: "call_started", call, role, attempt, provider, model });
  const meter = meterCall(feature, call, role);
  const { outcome, usage } = await interviewer.call({
    role,
    feature: feature.id,
    attempt,
    instructions: `${instructions}\n${bodyOf(SKILLS["discovery-interview"])}`,
    prompt,
    cwd: clone.dir,
    model,
    permissions: { write: false, commands: [], allow, network },
    timeout: project.config.loop.agent_timeout,
    idleTimeout: project.config.loop.idle_timeout,
    runner: createRunner(project),
    signal: AbortSignal.any([stop, meter.spent]),
    onEvent: meter.take,
  });
  feature.record({ type: "call_ended", call, outcome: outcome.kind, usage });
  if (outcome.kind === "replied") return outcome.reply;
  assertAffordable(feature);
  throw failureOf(outcome);
}

function assertAffordable(feature: Feature): void {
  const facts = feature.facts();
  if (!isOverBudget(facts)) return;
  throw new HarnessError("refusal", `The ceiling of ${describeAllowance(allowanceOf(facts))} is spent`, {
    hint: "Raise budgets.feature_ceiling in harness.config.json",
  });
}

function failureOf(outcome: Exclude<CallOutcome, { kind: "replied" }>): HarnessError {
  const reason = outcome.kind === "stopped" ? "it was stopped" : outcome.reason;
  const hint = outcome.kind === "unusable" ? outcome.hint : undefined;
  return new HarnessError("operational", `The interviewer gave no reply: ${reason}`, { hint });
}
