// One call to the interviewer: read-only, in a clone of the base, journaled and metered like any other.
import instructions from "../../../templates/interview.md" with { type: "text" };
import { bodyOf, SKILLS } from "../../agents/prompts.ts";
import type { CallOutcome, Provider } from "../../agents/provider.ts";
import { allowanceOf, describeAllowance, isOverBudget } from "../../core/budget.ts";
import { roleSettings } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { confinementOf } from "../../exec/runner.ts";
import { type Brief, callAgent, providerOf } from "../calls/call.ts";
import { Fallbacks } from "../calls/fallbacks.ts";
import { runContext } from "../calls/run_context.ts";
import { takeOver } from "../claim.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { ClonePool } from "../workspaces/pool.ts";

const role = "interviewer";

/** Throws if its CLI is not there. */
export function interviewerOf(project: Project): Provider {
  const provider = providerOf(project, roleSettings(project.config, role).provider);
  provider.assertAvailable(role, confinementOf(project.config).confined);
  return provider;
}

/** Returns the reply, and throws if there is none. */
export async function callInterviewer(feature: Feature, prompt: string, stop: AbortSignal): Promise<string> {
  const { project } = feature;
  await using lease = await feature.lease();
  if (!lease) throw new HarnessError("refusal", `Another process is working on ${feature.id}`);
  await takeOver(feature);
  assertAffordable(feature);
  interviewerOf(project);
  using clones = new ClonePool();
  using clone = clones.borrow(feature, { signal: stop, skipsSetup: true });
  await clone.show(feature.facts().progress.accepted);

  const brief: Brief = {
    step: { kind: "draft", role },
    attempt: feature.facts().progress.calls.size + 1,
    instructions: `${instructions}\n${bodyOf(SKILLS["discovery-interview"])}`,
    prompt,
  };
  const context = runContext();
  const fallbacks = new Fallbacks(feature, brief.step, context);
  for (let player = await fallbacks.firstFree() ?? roleSettings(project.config, role);;) {
    const { outcome, ended } = await callAgent(feature, brief, player, clone, context);
    await feature.record(ended);
    if (outcome.kind === "replied") return outcome.reply;
    assertAffordable(feature);
    // A person is waiting, so a limit that no fallback gets round is not waited out.
    const next = outcome.kind === "limited" && await fallbacks.after(player, outcome);
    if (!next) throw failureOf(outcome);
    player = next;
  }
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
