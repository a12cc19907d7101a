// Carries out the steps that need no agent. Every front runs them through here.
import { faultyDocument, haltedByScript } from "../core/asks/hold_ups.ts";
import { taskProgress } from "../core/progress.ts";
import type { AgentStep, Step } from "../core/stages/stage.ts";
import { PASS } from "../core/verdict.ts";
import { recordVerdict } from "./calls/submit.ts";
import { approvePlan } from "./decisions/approval.ts";
import { commitFeature } from "./delivery/commit.ts";
import { commitTask } from "./delivery/task_commit.ts";
import { settleVersion } from "./delivery/version.ts";
import { checkBase } from "./evidence/baseline.ts";
import { allProofProblems } from "./evidence/proofs.ts";
import { withdrawTests } from "./evidence/testers_proofs.ts";
import { checkTask } from "./evidence/trial.ts";
import { keepCases } from "./feature/cases.ts";
import type { Feature } from "./feature/feature.ts";
import { crossEdge } from "./lifecycle.ts";
import { park } from "./park.ts";
import { schedule } from "./schedule.ts";
import type { Workspaces } from "./workspaces/pool.ts";

export async function perform(
  feature: Feature,
  step: Exclude<Step, AgentStep>,
  workspaces: Workspaces,
): Promise<void> {
  const { clones, checkout, signal } = workspaces;
  switch (step.kind) {
    case "park":
      await park(feature, step.park);
      return await keepCases(feature);
    case "scripts": {
      const blocker = await crossEdge(feature, step, signal);
      return blocker && await park(feature, haltedByScript(feature.facts(), blocker));
    }
    case "schedule":
      return await schedule(feature);
    case "auto_approve": {
      const facts = feature.facts();
      const problems = await allProofProblems(feature, facts);
      return problems.length > 0
        ? await park(feature, faultyDocument(facts, problems))
        : void await approvePlan(feature, { auto: true });
    }
    case "version":
      return await settleVersion(feature, { checkout });
    case "baseline":
      return await checkBase(feature, clones, signal);
    case "check":
      return await checkTask(feature, step.task, workspaces);
    case "withdraw_tests":
      return await withdrawTests(feature, checkout);
    case "skip_review": {
      const { task, because: source } = step;
      const { work, checked } = taskProgress(feature.facts().progress, task);
      const changeset = (source === "whole" ? work?.tree : checked?.changeset) ?? "";
      return await recordVerdict(feature, { task, source, changeset, verdict: PASS });
    }
    case "commit_task":
      return await commitTask(feature, workspaces);
    case "commit":
      return await commitFeature(feature, workspaces);
  }
}
