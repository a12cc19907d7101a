// Takes features from the queue, one lease each, so that two loops never run the same one.
import { join } from "node:path";
import { CONFIG_FILE, loadConfig, withPolicyFiles } from "../artifacts/config.ts";
import { questionsOf, queueOf } from "../artifacts/queue.ts";
import { takeFeature } from "../pipeline/catalog.ts";
import { takeOver } from "../pipeline/claim.ts";
import { Feature } from "../pipeline/feature.ts";
import { activeRoot } from "../pipeline/in_place/binding.ts";
import { queueStatusOf, syncLedgers } from "../pipeline/ledgers.ts";
import type { Project } from "../pipeline/project.ts";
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
  for (const ledger of [queueOf(project), questionsOf(project)]) ledger.tidy();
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
  const config = exists(join(root, CONFIG_FILE)) ? loadConfig(root) : withPolicyFiles(root, project.config);
  return { ...project, config };
}

/** Undefined if the feature is another process's, is active in a checkout, or has to wait for another. */
export async function claim(project: Project, id: string): Promise<Claim | undefined> {
  const feature = await takeFeature(project, id);
  using undo = new DisposableStack();
  const lease = undo.use(feature.lease());
  if (!lease || activeRoot(feature.dir) || !await takeOver(feature)) return undefined;
  undo.move();
  return { feature, lease };
}
