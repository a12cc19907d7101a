// Frees what closed features hold. Their journals, documents and branches stay.
import { join } from "node:path";
import { isOpenEntry } from "../core/queue.ts";
import { isFeatureId } from "../core/feature_id.ts";
import { pin } from "../exec/git/commit.ts";
import { remove } from "../exec/system/files.ts";
import { openFeature } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { readQueue, removeFromQueue } from "./feature/queue.ts";

const SCRATCH = ["objects", "leftovers", "live", "refused", "guards"];

/** Returns those that have left the queue. */
export async function prune(project: Project): Promise<string[]> {
  const { features } = await readQueue(project);
  // One that the queue still calls open has yet to be tidied, which saves an abandoned one's work.
  const isListedOpen = (id: string): boolean =>
    features.some((entry) => entry.id === id && isOpenEntry(entry));
  for (const id of (await project.store.list()).filter((id) => isFeatureId(id) && !isListedOpen(id))) {
    const feature = await openFeature(project, id);
    await using lease = await feature.lease();
    if (!lease || !(await feature.refresh()).facts().progress.closed) continue;
    for (const name of SCRATCH) remove(join(feature.dir, name));
    await pin(project.repository.root, id);
    await project.team?.forget(feature);
  }
  const closed = (await readQueue(project)).features.filter((entry) => !isOpenEntry(entry)).map(({ id }) =>
    id
  );
  if (closed.length > 0) await removeFromQueue(project, closed);
  return closed;
}
