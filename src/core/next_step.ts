// The pipeline itself: one pure function from a feature's facts to what happens next.
// A first run, a restart and a requeue all ask this same question.
import { tripsOf } from "./breaker.ts";
import { type Drafter, INTEGRATION, type Problem } from "./chain.ts";
import type { Park } from "./events.ts";
import { checksOf, currentGraph, type Facts, isApproved, plannedTasks, unfinishedTasks } from "./facts.ts";
import { dueScripts, type ScriptStep } from "./lifecycle.ts";
import { refusalsOf, taskProgress } from "./progress.ts";
import * as ask from "./questions.ts";
import {
  architectureProblems,
  contextProblems,
  coverageProblems,
  discoveryProblems,
  planProblems,
  problemsOf,
} from "./requirements.ts";
import type { Role } from "./roles.ts";
import { confirmationOf, isSignedOff, securityPass } from "./strict.ts";
import { awaitingAcknowledgement, isVersioned } from "./version.ts";

/** A step that takes an agent, and so costs tokens. */
export type AgentStep =
  | { kind: "draft"; role: Drafter; task?: undefined }
  | { kind: "implement"; role: "developer"; task: string }
  | { kind: "review"; role: "reviewer" | "security"; task: string };

export type Step =
  | AgentStep
  | { kind: "schedule" | "auto_approve" | "baseline" | "version" | "commit" }
  /** Passes the whole change with no call: its review is switched off, or that of its only task covers it. */
  | { kind: "skip_review"; because: "waiver" | "task_review" }
  | { kind: "check" | "commit_task"; task: string }
  | ScriptStep
  | { kind: "park"; park: Park };

/** Each stage gives the steps that could run now, or none once it is complete. */
const STAGES = {
  discovery,
  research,
  architecture,
  plan,
  approval,
  baseline,
  tasks,
  version,
  integration,
  security,
  confirmation,
  commit,
};

export type Stage = keyof typeof STAGES;

const STAGE_ROLES: Record<string, Role[]> = {
  discovery: ["interviewer"],
  research: ["researcher"],
  architecture: ["architect"],
  plan: ["planner"],
  tasks: ["developer", "reviewer"],
  integration: ["developer", "reviewer"],
  security: ["developer", "reviewer", "security"],
};

export const TRACKS = {
  standard: [
    "discovery",
    "research",
    "plan",
    "approval",
    "baseline",
    "tasks",
    "version",
    "integration",
    "commit",
  ],
  quick: ["approval", "baseline", "tasks", "integration", "commit"],
  strict: [
    "discovery",
    "research",
    "architecture",
    "plan",
    "approval",
    "baseline",
    "tasks",
    "version",
    "integration",
    "security",
    "confirmation",
    "commit",
  ],
} as const satisfies Record<string, Stage[]>;

export type Track = keyof typeof TRACKS;

/** One repair request follows an unusable reply; then a person is asked. */
export const REPLIES_PER_STEP = 2;
const HOOK_REWRITES = 2;

export interface Next {
  stage: Stage | "committed" | "completed" | "abandoned";
  /** In schedule order. They do not depend on each other, and there are none once the feature is closed. */
  steps: Step[];
}

export function nextSteps(facts: Facts): Next {
  const { closed, parked, opened } = facts.progress;
  if (closed) return { stage: closed.type, steps: [] };
  for (const stage of TRACKS[opened.track]) {
    const steps = STAGES[stage](facts);
    if (steps.length === 0) continue;
    if (parked) return { stage, steps: park(parked.park) };
    const due = affordable(facts, viable(facts, steps));
    const scripts = dueScripts(facts, stage, due);
    return { stage, steps: scripts.length > 0 ? scripts : due };
  }
  throw new Error("A track must end with a stage that closes the feature");
}

export function isAgentStep(step: Step): step is AgentStep {
  return "role" in step;
}

/** The roles that the feature may still need, so that a missing CLI is found before anything is spent. */
export function rolesOf(facts: Facts): Role[] {
  const { stage, steps } = nextSteps(facts);
  const track: readonly string[] = TRACKS[facts.progress.opened.track];
  if (steps.length === 0 || facts.progress.parked) return [];
  return [...new Set(track.slice(track.indexOf(stage)).flatMap((name) => STAGE_ROLES[name] ?? []))];
}

/** No agent is paid to draft a feature whose checks cannot run. */
function viable(facts: Facts, steps: Step[]): Step[] {
  if (!steps.some(({ kind }) => kind === "draft")) return steps;
  const trial = checksOf(facts).length === 0 ? park(ask.noChecks(facts)) : baseline(facts);
  return trial.length > 0 ? trial : steps;
}

/** Holds back agents while the breaker is open. Free steps still run, so that paid work is not lost. */
function affordable(facts: Facts, steps: Step[]): Step[] {
  const paid = steps.filter(isAgentStep);
  if (paid.length === 0) return steps;
  const stop = reasonToStop(facts, paid);
  if (!stop) return steps;
  const free = steps.filter((step) => !isAgentStep(step));
  return free.length > 0 ? free : park(stop);
}

function reasonToStop(facts: Facts, steps: { role: Role; task?: string }[]): Park | undefined {
  const trips = tripsOf(facts);
  if (trips[0]) return ask.breakerTripped(facts, trips[0], trips);
  const exhausted = steps.map(({ role, task }) => refusalsOf(facts.progress, role, task))
    .find((replies) => replies.length >= REPLIES_PER_STEP);
  return exhausted && ask.noUsableReply(facts, exhausted);
}

function discovery(facts: Facts): Step[] {
  const { chain, config } = facts;
  if (isApproved(facts)) return [];
  if (!chain.discovery) return config.loop.headless ? draft("interviewer") : park(ask.needsInterview(facts));
  // With the gate off, a faulty discovery is only caught at approval. The answer to that comes back here.
  return config.requirements.enabled || isAnswered(facts)
    ? mend(facts, "interviewer", discoveryProblems(chain.discovery, config))
    : [];
}

function research(facts: Facts): Step[] {
  const { contextPack } = facts.chain;
  if (isApproved(facts)) return [];
  if (contextPack === undefined) return draft("researcher");
  return mend(facts, "researcher", contextProblems(contextPack, facts.config));
}

function architecture(facts: Facts): Step[] {
  const { chain: { architecture }, config, progress } = facts;
  if (!architecture || progress.objection) return draft("architect");
  if (isApproved(facts)) return [];
  const problems = architectureProblems(architecture, config);
  if (problems.length > 0) return mend(facts, "architect", problems);
  const isWanted = config.gates.plan_requires_architecture_sign_off && !isSignedOff(facts);
  return isWanted ? park(ask.needsSignOff(facts, architecture)) : [];
}

function plan(facts: Facts): Step[] {
  const { chain: { discovery, plan }, config, progress } = facts;
  if (!plan || plan.tasks.length + plan.problems.length === 0 || progress.rejection) return draft("planner");
  const problems = isApproved(facts)
    ? []
    : [...planProblems(plan, config), ...discovery ? coverageProblems(discovery, plan, config) : []];
  return mend(facts, "planner", problems);
}

function approval(facts: Facts): Step[] {
  const problems = isApproved(facts) ? [] : problemsOf(facts);
  if (problems.length > 0) return park(ask.faultyDocument(facts, problems));
  if (!currentGraph(facts)) return [{ kind: "schedule" }];
  if (checksOf(facts).length === 0) return park(ask.noChecks(facts));
  if (isApproved(facts)) return [];
  const { opened, approval } = facts.progress;
  // What changed while agents worked may be their doing, so it is not signed unread.
  const auto = (opened.auto_approve || facts.config.loop.auto_approve) &&
    !(approval && hasDispatchedSinceResume(facts));
  return auto ? [{ kind: "auto_approve" }] : park(ask.needsApproval(facts));
}

function baseline(facts: Facts): Step[] {
  const { baseline, base } = facts.progress;
  if (!baseline) return [{ kind: "baseline" }];
  return baseline.passed || base.red ? [] : park(ask.redBase(facts, baseline.results));
}

function tasks(facts: Facts): Step[] {
  const [owed] = facts.progress.taskCommits.owed;
  if (owed) return [{ kind: "commit_task", task: owed.task }];
  const { order = [], edges = [] } = currentGraph(facts) ?? {};
  const open = new Set(unfinishedTasks(facts).map((task) => task.id));
  const blocked = new Set(edges.filter((edge) => open.has(edge.from)).map((edge) => edge.to));
  return order.filter((id) => open.has(id) && !blocked.has(id)).map((id) => advance(facts, id));
}

function version(facts: Facts): Step[] {
  if (!isVersioned(facts)) return [];
  const { version, accepted, approval } = facts.progress;
  // A plan that was approved since may name another level.
  if (version?.tree !== accepted || version.at < (approval?.at ?? "")) return [{ kind: "version" }];
  // A person who refused the change has sent a developer to take it back.
  const isRepairing = taskProgress(facts.progress, INTEGRATION).failure !== undefined;
  const waiting = facts.config.gates.commit_requires_version && !isRepairing
    ? awaitingAcknowledgement(facts)
    : [];
  return waiting.length > 0 ? park(ask.majorDependencies(facts, waiting)) : [];
}

/** The whole change is a task whose first attempt needs no developer, and whose retry is the repair. */
function integration(facts: Facts): Step[] {
  if (taskProgress(facts.progress, INTEGRATION).done) return [];
  const rewrite = facts.progress.sinceResume.rewrites.filter(({ by }) => by === "commit_hook")[HOOK_REWRITES];
  if (rewrite) return park(ask.neverSettles(facts, rewrite.files));
  const step = advance(facts, INTEGRATION);
  if (step.kind !== "review") return [step];
  if (!facts.config.gates.commit_requires_integration_review) {
    return [{ kind: "skip_review", because: "waiver" }];
  }
  return [isReviewedWhole(facts) ? { kind: "skip_review", because: "task_review" } : step];
}

/** A quick task is the whole change, so its review stands unless the tree or the terms have changed since. */
function isReviewedWhole(facts: Facts): boolean {
  const { progress } = facts;
  const [only, ...others] = plannedTasks(facts).flatMap(({ id }) => taskProgress(progress, id).verdicts)
    .filter(({ verdict }) => verdict.status === "pass");
  const { checked, verdicts } = taskProgress(progress, INTEGRATION);
  return progress.opened.track === "quick" && others.length === 0 && only?.source === "review" &&
    only.changeset === checked?.changeset && verdicts.every(({ verdict }) => verdict.status === "pass");
}

/** A failure here, as a refusal at the next stage, reopens the integration. */
function security({ progress }: Facts): Step[] {
  return securityPass(progress) ? [] : [{ kind: "review", role: "security", task: INTEGRATION }];
}

function confirmation(facts: Facts): Step[] {
  return confirmationOf(facts.progress, facts.progress.accepted) ? [] : park(ask.needsConfirmation(facts));
}

function commit(facts: Facts): Step[] {
  const { commitRefusal } = facts.progress.sinceResume;
  if (commitRefusal) return park(ask.commitRefused(facts, commitRefusal.output));
  return [{ kind: "commit" }];
}

function advance({ progress }: Facts, task: string): Step {
  const { submitted, failure, checked } = taskProgress(progress, task);
  if (!submitted && (failure || task !== INTEGRATION)) return { kind: "implement", role: "developer", task };
  return checked?.passed ? { kind: "review", role: "reviewer", task } : { kind: "check", task };
}

/** A faulty document may be a person's own, so an agent rewrites it only once they have answered. */
function mend(facts: Facts, role: Drafter, problems: Problem[]): Step[] {
  if (problems.length === 0) return [];
  return isAnswered(facts) ? draft(role) : park(ask.faultyDocument(facts, problems));
}

/** An answer is used up once the tasks have gone on with it. */
export function isAnswered(facts: Facts): boolean {
  return facts.progress.sinceResume.answered && !hasDispatchedSinceResume(facts);
}

function hasDispatchedSinceResume({ progress: { resumedAt = "", calls } }: Facts): boolean {
  return calls.values().some(({ started }) => started.task && started.at > resumedAt);
}

function draft(role: Drafter): Step[] {
  return [{ kind: "draft", role }];
}

function park(park: Park): Step[] {
  return [{ kind: "park", park }];
}
