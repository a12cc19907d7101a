// Runs cases again through the loop's own steps, so they meet today's prompts, skills, providers and checks.
import type { CastFlags } from "../../agents/casting.ts";
import type { Ask } from "../../core/asks/ask.ts";
import { isOverBudget, type Spend, totalSpend } from "../../core/budget.ts";
import { describeError, HarnessError } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { nextSteps } from "../../core/next_step.ts";
import { refusalsOf, taskProgress } from "../../core/progress.ts";
import { compare, type Comparison, type Outcome } from "../../core/replay.ts";
import { isAgentStep, REPLIES_PER_STEP, type Step } from "../../core/stages/stage.ts";
import { securityPass } from "../../core/strict.ts";
import { describeFinding, errorsOf } from "../../core/verdict.ts";
import { askGit } from "../../exec/git/git.ts";
import { AuditTrail } from "../audit/audit_trail.ts";
import { runAgentStep } from "../calls/agent_step.ts";
import { Halt } from "../calls/halt.ts";
import { type RunContext, runContext } from "../calls/run_context.ts";
import type { Case } from "../feature/cases.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { perform } from "../perform.ts";
import { ClonePool } from "../workspaces/pool.ts";
import { Scratch } from "./scratch.ts";

export interface Replayed {
  id: string;
  outcome: Outcome;
  comparison: Comparison;
  spend: Spend;
}

export interface ReplayOptions {
  cast: CastFlags;
  maxCostUsd?: number;
  signal: AbortSignal;
  onEntry?(entry: Entry, facts: Facts, subject: Case): void;
}

export async function replayCases(
  project: Project,
  cases: Case[],
  options: ReplayOptions,
): Promise<Replayed[]> {
  using scratch = await Scratch.open(project);
  using pool = new ClonePool();
  const trail = new AuditTrail(scratch.project, { commitLog: false });
  const context = runContext({ ...options.cast, maxCostUsd: options.maxCostUsd, trail });
  const results: Replayed[] = [];
  let halt: Outcome | undefined;
  for (const subject of cases) {
    const calls: Extract<Entry, { type: "call_ended" }>[] = [];
    let outcome: Outcome;
    try {
      await assertBaseExists(project, subject);
      const feature = await scratch.put(subject);
      feature.onEntry = (entry, facts) => {
        if (entry.type === "call_ended") calls.push(entry);
        options.onEntry?.(entry, facts, subject);
      };
      outcome = halt ?? await replay(feature, subject, pool, context, options.signal);
    } catch (error) {
      if (options.signal.aborted) outcome = notRun("Interrupted");
      else if (error instanceof HarnessError) {
        outcome = notRun(describeError(error));
      } else throw error;
      if (error instanceof Halt) halt = outcome;
    }
    results.push({
      id: subject.id,
      outcome,
      comparison: compare(subject, outcome),
      spend: totalSpend(calls),
    });
    // The next case reuses the folder that the trail may still be writing to.
    await trail.enqueue(() => {});
  }
  await trail.end("finished", {});
  return results;
}

async function replay(
  feature: Feature,
  subject: Case,
  clones: ClonePool,
  context: RunContext,
  signal: AbortSignal,
): Promise<Outcome> {
  const judged = taskProgress(feature.facts().progress, subject.task ?? "").verdicts.length;
  for (let idle = 0; idle <= REPLIES_PER_STEP;) {
    signal.throwIfAborted();
    const facts = feature.facts();
    const step = advance(facts, subject, judged);
    if ("status" in step) return step;
    if (isAgentStep(step) && context.budget.isEmpty) return notRun("Stopped at --max-cost");
    if (isOverBudget(facts)) return notRun("Stopped at the feature's budget");
    const before = feature.entries().length;
    const workspaces = { clones, signal };
    await (isAgentStep(step)
      ? runAgentStep(feature, step, workspaces, context)
      : perform(feature, step, workspaces));
    idle = feature.entries().length === before ? idle + 1 : 0;
  }
  return notRun("A gate holds the step back");
}

/** The next step of the replay, or else what has come of it. The task had `judged` verdicts when it began. */
function advance(facts: Facts, { task, role, replay }: Case, judged: number): Step | Outcome {
  const { chain: { discovery }, progress } = facts;
  if (task === undefined) {
    if (!discovery) return untilReply(facts, { kind: "draft", role: "interviewer" });
    const [point] = discovery.openPoints;
    return point
      ? { status: "escalated", failure_class: "open_questions", detail: point.text }
      : { status: "passed" };
  }
  const { done, failure, verdicts } = taskProgress(progress, task);
  if (replay?.kind === "review") {
    const verdict = verdicts[judged]?.verdict;
    if (!verdict) return untilReply(facts, { kind: "review", role: role ?? "reviewer", task });
    if (verdict.status === "pass") return { status: "passed" };
    const detail = errorsOf(verdict).map(describeFinding).join("; ");
    return { status: "failed", failure_class: verdict.failure_class ?? "mechanical", detail };
  }
  if (role === "security" ? securityPass(progress) : done) return { status: "passed" };
  const step = nextSteps(facts).steps.find((step) => !("task" in step) || step.task === task);
  if (!step) return notRun(`Task ${task} is not due in the plan that was kept`);
  return step.kind === "park" ? outcomeOfPark(step.park, failure?.verdict.failure_class) : step;
}

function untilReply({ progress }: Facts, step: Extract<Step, { role: string }>): Step | Outcome {
  const refusal = refusalsOf(progress, step.role, step.task)[REPLIES_PER_STEP - 1];
  return refusal ? { status: "no_reply", detail: refusal.problems.join("; ") } : step;
}

function outcomeOfPark(
  { terminal, reasons: [reason = ""], question }: Ask,
  failureClass?: string | null,
): Outcome {
  if (terminal === "escalated") {
    return { status: "escalated", failure_class: failureClass ?? reason, detail: question };
  }
  return reason.startsWith("invalid_reply") ? { status: "no_reply", detail: question } : notRun(question);
}

async function assertBaseExists({ repository }: Project, { id, base }: Case): Promise<void> {
  if (await askGit(repository.root, ["cat-file", "-e", `${base}^{commit}`]) !== undefined) return;
  throw new HarnessError("operational", `The base commit ${base.slice(0, 7)} is gone`, {
    hint: `Fetch it, or run: agent-harness regress drop ${id}`,
  });
}

function notRun(detail: string): Outcome {
  return { status: "not_run", detail };
}
