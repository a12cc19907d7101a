// Where features stand: each one's summary, with what the queue, the checkout and the running loops add to it.
import { HarnessError } from "../core/error.ts";
import type { Facts } from "../core/facts.ts";
import { isOpenEntry } from "../core/queue.ts";
import { shellWord } from "../core/text.ts";
import { currentBranch } from "../exec/git/commit.ts";
import { onlyInQueue, readFeature } from "./catalog.ts";
import { activeRoot } from "./feature/binding.ts";
import { isInCheckout } from "./feature/elsewhere.ts";
import { featuresDir } from "./feature/feature.ts";
import { keptSummaries } from "./feature/kept_summary.ts";
import type { Project } from "./feature/project.ts";
import { readListing, readQueue } from "./feature/queue.ts";
import { type FeatureStatus, plainStatus, type Summary, summaryOf } from "./feature/summary.ts";
import type { Worker } from "./team/team.ts";

export type { FeatureStatus };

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

type Errors = { id: string; message: string }[];

export async function readStatus(project: Project, id: string): Promise<FeatureStatus> {
  const queued = isOpenEntry(await readListing(project, id));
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
  const kept = keptSummaries(project);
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
      summaries.push(kept(`${featuresDir(project)}/${id}`) ?? await summarize(id));
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      errors.push({ id, message: error.message });
    }
  }
  return { summaries, errors };
}

export async function statusesOf(project: Project, summaries: Summary[]): Promise<FeatureStatus[]> {
  const queue = new Set((await readQueue(project)).features.filter(isOpenEntry).map(({ id }) => id));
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
