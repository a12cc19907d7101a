// Takes features from the queue, one lease each, so that two loops never run the same one.
import { join } from "node:path";
import { CONFIG_FILE, loadConfig, withPolicyFiles } from "../../tools/project/config.ts";
import { takeFeature } from "../catalog.ts";
import { takeOver } from "../claim.ts";
import { Feature, openFeature } from "../feature/feature.ts";
import { activeRoot } from "../feature/binding.ts";
import type { Project } from "../feature/project.ts";
import { queueStatusOf, readQueue, syncQueue } from "../feature/queue.ts";
import { sizeOf } from "../../exec/system/files.ts";

export interface Claim {
  feature: Feature;
  lease: AsyncDisposable;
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

/** The project with its config as it is now. A file that was cleaned away, or that an editor has just emptied, leaves the last one in force. */
export function withLatestConfig(project: Project): Project {
  const { root } = project.repository;
  const config = sizeOf(join(root, CONFIG_FILE)) > 0
    ? loadConfig(root)
    : withPolicyFiles(root, project.config);
  return { ...project, config };
}

/** Undefined if the feature is another process's, is active in a checkout, or has to wait for another. */
export async function claim(project: Project, id: string): Promise<Claim | undefined> {
  const feature = await takeFeature(project, id);
  await using undo = new AsyncDisposableStack();
  const lease = undo.use(await feature.lease());
  if (!lease || activeRoot(feature.dir) || !await takeOver(feature)) return undefined;
  undo.move();
  return { feature, lease };
}
