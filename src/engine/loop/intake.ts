// Takes features from the queue, one lease each, so that two loops never run the same one.
import { queueStatusOf } from "../../core/queue.ts";
import { takeFeature } from "../catalog.ts";
import { takeOver } from "../claim.ts";
import { Feature, openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { readQueue, syncQueue } from "../feature/queue.ts";
import type { Lease } from "../../store/store.ts";

export interface Claim {
  feature: Feature;
  lease: Lease;
}

export interface Offer {
  id: string;
  /** Takes its job, which otherwise goes back. */
  keep?(): AsyncDisposable;
}

export async function pendingIds(project: Project): Promise<string[]> {
  return (await readQueue(project)).features.filter(({ status }) => status === "pending").map(({ id }) => id);
}

/** A crash can leave the queue calling a feature parked after its journal has moved on. */
export async function reconcileQueue(project: Project): Promise<void> {
  for (const { id } of (await readQueue(project)).features.filter(({ status }) => status === "parked")) {
    // A parked feature whose files cannot be read stays parked, and `status` says why.
    const feature = await openFeature(project, id).catch(() => undefined);
    if (feature?.exists && queueStatusOf(feature.facts().progress) !== "parked") await syncQueue(feature);
  }
}

/**
 * The `wanted` features in the order in which to try them. In a team, only those that pg-boss hands this worker,
 * unless they are `named`: to reach one job, all before it would have to be held.
 */
export async function* offers({ team }: Project, wanted: string[], named = false): AsyncGenerator<Offer> {
  if (!team || named) return yield* wanted.map((id) => ({ id }));
  // A job that went back at once would be the next one handed out.
  const passedOver = new Set<AsyncDisposable>();
  try {
    for (const left = new Set(wanted); left.size > 0;) {
      const job = await team.queue.next();
      if (!job) return;
      passedOver.add(job);
      if (left.delete(job.feature)) yield { id: job.feature, keep: () => (passedOver.delete(job), job) };
    }
  } finally {
    for (const job of passedOver) await job[Symbol.asyncDispose]();
  }
}

/** Undefined if the feature is another process's, is active in a checkout, or has to wait for another. */
export async function claim(project: Project, { id, keep }: Offer): Promise<Claim | undefined> {
  await using undo = new AsyncDisposableStack();
  const lease = undo.use(await project.store.lease(id));
  if (!lease) return undefined;
  const feature = await takeFeature(project, id);
  if (feature.activeIn || !await takeOver(feature)) return undefined;
  undo.use(await project.team?.shareOutput(feature));
  // The job goes back last, so that whoever gets it finds the lease free.
  const held = new AsyncDisposableStack();
  held.use(keep?.());
  held.use(undo.move());
  return { feature, lease: Object.assign(held, { lost: lease.lost }) };
}
