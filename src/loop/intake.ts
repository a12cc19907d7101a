// Takes features from the queue, one lease each, so that two loops never run the same one.
import { join } from "node:path";
import { CONFIG_FILE, loadConfig } from "../artifacts/config.ts";
import { queueOf } from "../artifacts/queue.ts";
import { branchOf } from "../core/chain.ts";
import type { Event } from "../core/events.ts";
import { predecessorGone } from "../core/questions.ts";
import { exclude } from "../git/exclude.ts";
import { basedOn, resolveBase } from "../pipeline/base.ts";
import { readFacts, takeFeature } from "../pipeline/catalog.ts";
import { park } from "../pipeline/decisions.ts";
import { Feature } from "../pipeline/feature.ts";
import { queueStatusOf, syncLedgers } from "../pipeline/ledgers.ts";
import type { Project } from "../pipeline/project.ts";
import { awaitedFeature } from "../pipeline/status.ts";
import { exists } from "../system/files.ts";

export interface Claim {
  feature: Feature;
  lease: Disposable;
}

export function pendingIds(project: Project): string[] {
  return queueOf(project).read().features.filter(({ status }) => status === "pending").map(({ id }) => id);
}

/** A crash can leave the queue calling a feature parked after its journal has moved on. */
export function reconcileQueue(project: Project): void {
  for (const { id } of queueOf(project).read().features.filter(({ status }) => status === "parked")) {
    const feature = new Feature(project, id);
    try {
      if (feature.exists && queueStatusOf(feature.facts().progress) !== "parked") syncLedgers(feature);
    } catch {
      // A parked feature whose files cannot be read stays parked, and `status` says why.
    }
  }
}

/** The project with its config as it is now. A file that was cleaned away leaves the last one in force. */
export function withLatestConfig(project: Project): Project {
  const { root } = project.repository;
  return exists(join(root, CONFIG_FILE)) ? { ...project, config: loadConfig(root) } : project;
}

/** Undefined if the feature is another process's, or has to wait for another feature. */
export async function claim(project: Project, id: string): Promise<Claim | undefined> {
  const feature = await takeFeature(project, id);
  using undo = new DisposableStack();
  const lease = undo.use(feature.lease());
  if (!lease || !await startAfterPredecessor(feature)) return undefined;
  const { progress } = feature.update(({ progress }) =>
    [...progress.calls.values()].filter(({ ended }) => !ended)
      .map(({ started, usage }): Event => ({
        type: "call_ended",
        call: started.call,
        outcome: "lost",
        usage,
      }))
  );
  if (!progress.closed) exclude(project.repository, feature.ownPaths);
  undo.move();
  return { feature, lease };
}

async function startAfterPredecessor(feature: Feature): Promise<boolean> {
  const facts = feature.facts();
  const other = awaitedFeature(facts);
  if (!other) return true;
  const { closed } = (await readFacts(feature.project, other)).progress;
  if (!closed) return false;
  if (closed.type === "abandoned") {
    park(feature, predecessorGone(facts, other));
    return true;
  }
  // One that was committed elsewhere is known here only because the base branch has it.
  const base = await resolveBase(feature.project, closed.commit ?? facts.progress.base.commit);
  feature.record(await basedOn(feature, { ...base, ref: branchOf(other) }, facts.progress.base.red));
  return true;
}
