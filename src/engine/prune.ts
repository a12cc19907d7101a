// Frees what closed features hold. Their journals, documents and branches stay.
import { join } from "node:path";
import { isOpenEntry } from "../core/queue.ts";
import { isFeatureId } from "../core/feature_id.ts";
import { pin } from "../exec/git/commit.ts";
import { remove } from "../exec/system/files.ts";
import { tidyUp } from "./closing.ts";
import { openFeature } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { readQueue, removeFromQueue } from "./feature/queue.ts";

const SCRATCH = ["objects", "leftovers", "live", "refused", "guards"];

/** Returns those that have left the queue. */
export async function prune(project: Project): Promise<string[]> {
  const { features } = await readQueue(project);
  const listedOpen = new Set(features.filter(isOpenEntry).map(({ id }) => id));
  for (const id of (await project.store.list()).filter(isFeatureId)) {
    const feature = await openFeature(project, id);
    if (!feature.facts().progress.closed) continue;
    await using lease = await feature.lease();
    if (!lease || !(await feature.refresh()).facts().progress.closed) continue;
    // Whoever was to tidy it, and so save an abandoned one's work, has died.
    if (listedOpen.has(id)) await tidyUp(feature);
    for (const name of SCRATCH) remove(join(feature.dir, name));
    await pin(project.repository.root, id);
    // One that an earlier release closed gains its summary.
    await feature.record();
    await project.team?.forget(feature);
  }
  const closed = (await readQueue(project)).features.filter((entry) => !isOpenEntry(entry)).map(({ id }) =>
    id
  );
  if (closed.length > 0) await removeFromQueue(project, closed);
  return closed;
}
