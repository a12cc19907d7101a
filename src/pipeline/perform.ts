// Carries out the steps that need no agent. Every front runs them through here.
import { INTEGRATION } from "../core/chain.ts";
import type { AgentStep, Step } from "../core/next_step.ts";
import { taskProgress } from "../core/progress.ts";
import { PASS } from "../core/verdict.ts";
import { approve } from "./approval.ts";
import { keepCases } from "./cases.ts";
import { checkBase, checkTask } from "./checks.ts";
import { commitFeature } from "./commit.ts";
import { park } from "./decisions.ts";
import type { Feature } from "./feature.ts";
import { schedule } from "./schedule.ts";
import { recordVerdict } from "./submit.ts";
import type { Workspace } from "./workspace.ts";

export interface Surroundings {
  /** Called only by a step that needs files. */
  workspace(): Promise<Workspace>;
  signal: AbortSignal;
}

export async function perform(
  feature: Feature,
  step: Exclude<Step, AgentStep>,
  { workspace, signal }: Surroundings,
): Promise<void> {
  switch (step.kind) {
    case "park":
      park(feature, step.park);
      return await keepCases(feature);
    case "schedule":
      return await schedule(feature);
    case "auto_approve":
      return void await approve(feature, { auto: true });
    case "baseline":
      return await checkBase(feature, await workspace(), signal);
    case "check":
      return await checkTask(feature, step.task, await workspace(), signal);
    case "waive_review": {
      const changeset = taskProgress(feature.facts().progress, INTEGRATION).checked?.changeset ?? "";
      return await recordVerdict(feature, { task: INTEGRATION, source: "waiver", changeset, verdict: PASS });
    }
    case "commit":
      return await commitFeature(feature, await workspace(), signal);
  }
}
