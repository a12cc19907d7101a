// Where a feature stands, in the shape that `status --json` prints and every front shows.
import type { Ask } from "../core/asks/ask.ts";
import { describeTrip, statusOf, type TaskStatus, tripsOf, warningsOf } from "../core/breaker.ts";
import { type Allowance, allowanceOf, type Spend, spendOf } from "../core/budget.ts";
import { branchOf, INTEGRATION } from "../core/chain.ts";
import { HarnessError } from "../core/error.ts";
import { currentGraph, type Facts, isApproved, plannedTasks } from "../core/facts.ts";
import { type Graded, gradesOf } from "../core/grades.ts";
import { type Next, nextSteps, openAsk } from "../core/next_step.ts";
import { commitOf, type Progress, taskProgress, unlandedCommit } from "../core/progress.ts";
import { shellWord } from "../core/text.ts";
import { currentBranch } from "../exec/git/commit.ts";
import { onlyInQueue, readFeature } from "./catalog.ts";
import { activeRoot } from "./feature/binding.ts";
import { isInCheckout } from "./feature/elsewhere.ts";
import { featuresDir } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { queueStatusOf, readListing, readQueue } from "./feature/queue.ts";
import { StatusCache } from "./status_cache.ts";
import type { Worker } from "./team/team.ts";

export interface FeatureStatus {
  id: string;
  description: string;
  track: string;
  status: "pending" | "running" | "parked" | "done" | "abandoned";
  stage: Next["stage"];
  base: { ref: string; commit: string };
  branch: string;
  commit: string | null;
  /** The branch that it has landed on, and the address of its pull request. */
  landed: string | null;
  pull_request: string | null;
  approved: boolean;
  /** Empty until it is finished. */
  criteria: Graded[];
  tasks: { id: string; agent: string | null; status: TaskStatus; attempts: number }[];
  health: "ok" | "tripped";
  health_reasons: string[];
  warnings: string[];
  spend: Spend;
  budget: Allowance;
  /** The question that the feature waits on, or will as soon as a loop reaches it. */
  question: Ask | null;
  /** Why nothing is happening, when the cause lies outside the feature. */
  hold_up: string | null;
  /** What a person can do now, if anything. */
  next: string | null;
  /** In a team, who is running it. */
  worker?: Worker;
}

export interface Circumstances {
  running: boolean;
  queued: boolean;
  /** Whether it is active in a checkout, where the loop leaves it alone. */
  inPlace?: boolean;
  /** The checkout holds the feature's commit. */
  merged?: boolean;
  /** The branch that is checked out. Work in place ends on the feature's own. */
  head?: string;
  worker?: Worker;
}

/** What follows from a feature's own files. */
export interface Summary {
  /** As if it were queued and idle, and no checkout held it. */
  status: FeatureStatus;
  /** False once it is closed, and while it is only a line in the queue. */
  mayRun: boolean;
  /** Its `hold_up` does not end by itself. */
  isStalled: boolean;
  updatedAt: string;
  /** The checkout in which it was opened. */
  home: string;
  /** In a team, the checkout that holds it. */
  activeIn?: string;
}

type Errors = { id: string; message: string }[];

export async function readStatus(project: Project, id: string): Promise<FeatureStatus> {
  const queued = (await readListing(project, id)).status !== undefined;
  const head = await currentBranch(project.repository.root);
  return await statusIn(project, await readSummary(project, id), { queued, head });
}

/** One feature whose files cannot be read does not hide the others. */
export async function readStatuses(
  project: Project,
  ids: string[],
): Promise<{ features: FeatureStatus[]; errors: Errors }> {
  const { summaries, errors } = await readSummaries(project, ids);
  return { features: await statusesOf(project, summaries), errors };
}

export async function readSummaries(
  project: Project,
  ids: string[],
): Promise<{ summaries: Summary[]; errors: Errors }> {
  using cache = new StatusCache<Summary>(project);
  let lines: Map<string, Facts> | undefined;
  const summarize = async (id: string): Promise<Summary> => {
    // If that fails, each is read by itself and says why.
    lines ??= await onlyInQueue(project, ids).catch(() => new Map());
    const line = lines.get(id);
    return line
      ? { ...summaryOf(line, project.repository.root), mayRun: false }
      : await readSummary(project, id);
  };
  const [summaries, errors]: [Summary[], Errors] = [[], []];
  for (const id of ids) {
    try {
      summaries.push(await cache.get(id, () => summarize(id)));
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      errors.push({ id, message: error.message });
    }
  }
  return { summaries, errors };
}

export async function statusesOf(project: Project, summaries: Summary[]): Promise<FeatureStatus[]> {
  const queue = new Set((await readQueue(project)).features.map(({ id }) => id));
  const head = await currentBranch(project.repository.root);
  const statuses: FeatureStatus[] = [];
  for (const summary of summaries) {
    statuses.push(await statusIn(project, summary, { queued: queue.has(summary.status.id), head }));
  }
  return statuses;
}

async function readSummary(project: Project, id: string): Promise<Summary> {
  const feature = await readFeature(project, id);
  if (project.team && feature.facts().progress.parked) await feature.showDocuments();
  return { ...summaryOf(feature.facts(), feature.home), activeIn: project.team && feature.activeIn };
}

function summaryOf(facts: Facts, home: string): Summary {
  const { closed, holdUp, updatedAt } = facts.progress;
  return {
    status: plainStatus(facts),
    mayRun: !closed,
    isStalled: holdUp?.type === "stalled",
    updatedAt,
    home,
  };
}

async function statusIn(
  project: Project,
  { status, status: { id }, mayRun, home, activeIn }: Summary,
  { queued, head }: Pick<Circumstances, "queued" | "head">,
): Promise<FeatureStatus> {
  const dir = `${featuresDir(project)}/${id}`;
  const worker = mayRun
    ? await project.team?.workerOf({ id, dir }, activeRoot(dir) ? undefined : activeIn)
    : undefined;
  return under(status, {
    worker,
    running: project.team ? !!worker : mayRun && await project.store.isLeased(id),
    inPlace: mayRun && activeRoot(dir) !== undefined,
    queued,
    merged: status.status === "done" && !status.landed && isInCheckout(home, id),
    head,
  });
}

export function statusFrom(facts: Facts, circumstances: Circumstances): FeatureStatus {
  return under(plainStatus(facts), circumstances);
}

function under(plain: FeatureStatus, circumstances: Circumstances): FeatureStatus {
  const { status, stage, branch, landed, question } = plain;
  const { running, inPlace, merged, head, worker } = circumstances;
  return {
    ...plain,
    status: status === "pending" && (running || inPlace) ? "running" : status,
    landed: landed ?? (stage === "committed" && merged && head !== branch && head || null),
    next: question?.next ?? nextCommand(plain, circumstances),
    ...worker && { worker },
  };
}

function plainStatus(facts: Facts): FeatureStatus {
  const { id, progress } = facts;
  const { opened, base, closed, holdUp } = progress;
  const { stage } = nextSteps(facts);
  const question = openAsk(facts) ?? null;
  const reasons = closed ? [] : tripsOf(facts).map(describeTrip);
  const status = queueStatusOf(progress);
  return {
    id,
    description: opened.description,
    track: opened.track,
    status,
    stage,
    base: { ref: base.ref, commit: base.commit },
    branch: branchOf(id, opened.branch),
    commit: commitOf(progress),
    landed: progress.landed?.onto ?? null,
    pull_request: progress.pullRequest?.url ?? null,
    approved: closed ? progress.approval !== undefined : isApproved(facts),
    criteria: status === "done" ? gradesOf(facts) : [],
    tasks: tasksOf(facts),
    health: reasons.length > 0 ? "tripped" : "ok",
    health_reasons: reasons,
    warnings: [...closed ? [] : warningsOf(facts).values(), ...caveatsOf(progress)],
    spend: spendOf(progress),
    budget: allowanceOf(facts),
    question,
    hold_up: holdUp?.type === "stalled"
      ? holdUp.message
      : holdUp
      ? `Waiting until ${holdUp.until}: ${holdUp.reason}`
      : awaitedFeature(facts)
      ? `Waiting for feature ${opened.after}`
      : null,
    next: landingCommand(facts),
  };
}

/** The feature that has to be committed before this one can start. */
export function awaitedFeature({ progress: { opened, base, closed } }: Facts): string | undefined {
  return opened.after && !closed && base.ref !== branchOf(opened.after, opened.after_branch)
    ? opened.after
    : undefined;
}

/** What a reader of the evidence should know. */
function caveatsOf({ flaky, unconfined }: Progress): string[] {
  return [
    ...[...flaky].map((name) => `Check "${name}" is flaky: it failed and then passed on the same files`),
    ...unconfined ? [`Agents and checks ran with no sandbox: ${unconfined}`] : [],
  ];
}

function tasksOf(facts: Facts): FeatureStatus["tasks"] {
  const agents = new Map(plannedTasks(facts).map(({ id, agent }) => [id, agent]));
  const ids = currentGraph(facts)?.order ?? [...agents.keys()];
  const working = [...facts.progress.calls.values()].filter(({ ended }) => !ended).map(({ started }) =>
    started.task
  );
  return [...ids, ...facts.progress.tasks.has(INTEGRATION) ? [INTEGRATION] : []].map((id) => ({
    id,
    agent: agents.get(id) ?? null,
    status: working.includes(id) ? "in_progress" : statusOf(facts, id),
    attempts: taskProgress(facts.progress, id).attempts,
  }));
}

function landingCommand({ id, progress, progress: { imported } }: Facts): string | null {
  if (!unlandedCommit(progress)) return null;
  // The carried files are still in the checkout, uncommitted, where they would stop the merge.
  return `${imported?.carried.length ? "git stash --include-untracked, then " : ""}agent-harness land ${id}`;
}

function nextCommand(
  { id, status, stage, base, branch, next: landing }: FeatureStatus,
  { running, queued, merged, inPlace, head }: Circumstances,
): string | null {
  if (inPlace && !running) return "/feature in Claude Code, or agent-harness next";
  if (status !== "done" && status !== "abandoned") {
    const enqueue = `agent-harness ${stage === "approval" ? "approve" : "requeue"} ${id}, then `;
    return running ? null : `${queued ? "" : enqueue}agent-harness loop`;
  }
  if (landing && head === branch && base.ref !== branch) {
    return `git checkout ${shellWord(base.ref)}, then agent-harness land ${id}`;
  }
  return merged ? null : landing;
}
