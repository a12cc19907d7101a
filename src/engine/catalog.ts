// Finds features wherever they are known: by a journal, a committed chain, the older tool's files or the queue.
import { join } from "node:path";
import { chainFolder, DRAFTS } from "../core/chain.ts";
import { JOURNAL_FILE, parseJournal, stamp } from "../core/documents/journal.ts";
import { HarnessError } from "../core/error.ts";
import type { Entry } from "../core/events.ts";
import type { Facts } from "../core/facts.ts";
import { isFeatureId } from "../core/feature_id.ts";
import { hint, RUN } from "../core/hint.ts";
import { oneLine } from "../core/text.ts";
import { exists, listFolder, readText } from "../exec/system/files.ts";
import { LEGACY_FILES } from "../interop/loop_harness.ts";
import { readDocuments } from "../store/documents.ts";
import { Feature, openFeature } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { readQueue } from "./feature/queue.ts";
import { importFeature, previewImport } from "./importers/loop_harness.ts";

/** The queue's features in its order, then the others by name. */
export async function featureIds(project: Project): Promise<string[]> {
  const folders = listFolder(join(project.repository.root, "specs")).map(({ name }) => name).filter(
    isFeatureId,
  );
  const known = new Set([
    ...(await readQueue(project)).features.map(({ id }) => id),
    ...(await project.store.list()).filter(isFeatureId),
  ]);
  const isFeature = (id: string): boolean =>
    wasRunElsewhere(project, id) || holds(project, id, [DRAFTS.interviewer]);
  return [...known, ...folders.filter((id) => !known.has(id) && isFeature(id))];
}

/** A feature to look at. One that has no journal here is not given one. */
export async function readFeature(project: Project, id: string): Promise<Feature> {
  const feature = await findFeature(project, id);
  if (feature.exists) return feature;
  const path = join(feature.folder, JOURNAL_FILE);
  const entries = parseJournal(readText(path)?.split("\n") ?? [], path);
  const last = entries.at(-1);
  // The journal in a commit stops just short of that commit.
  const whole: Entry[] = last
    ? [...entries, { v: last.v, at: last.at, type: "committed", commit: null }]
    : stamp(await previewImport(feature));
  return feature.assume(whole, readDocuments(feature.folder));
}

export async function readFacts(project: Project, id: string): Promise<Facts> {
  return (await readFeature(project, id)).facts();
}

/** A feature to act on. One that the older tool or a person began is imported first. */
export async function takeFeature(project: Project, id: string): Promise<Feature> {
  const feature = await findFeature(project, id);
  await project.team?.receive(feature);
  if (feature.exists) return feature;
  if (holds(project, id, [JOURNAL_FILE])) {
    throw new HarnessError("refusal", `Feature ${id} is committed`, {
      hint: hint`See: ${RUN.status(id)}`,
    });
  }
  await importFeature(feature);
  return feature;
}

export async function findFeature(project: Project, id: string): Promise<Feature> {
  const feature = isFeatureId(id) ? await openFeature(project, id) : undefined;
  if (feature?.exists || feature && isChainFolder(project, id)) return feature;
  // Before the full listing, which `status` would otherwise make once for each queued feature.
  if (feature && (await readQueue(project)).features.some((entry) => entry.id === id)) return feature;
  const ids = await featureIds(project);
  if (feature && ids.includes(id)) return feature;
  const near = ids.find((known) =>
    known.toLowerCase().includes(id.toLowerCase().replace(/^specs\/|\/$/g, ""))
  );
  throw new HarnessError("usage", `There is no feature "${oneLine(id)}"`, {
    hint: near ? `Did you mean ${near}` : "List them with: agent-harness status",
  });
}

export function isChainFolder(project: Project, id: string): boolean {
  return holds(project, id, Object.values(DRAFTS));
}

/** Whether the folder holds the results of a run in another clone, or of the older tool. */
export function wasRunElsewhere(project: Project, id: string): boolean {
  return holds(project, id, [JOURNAL_FILE, ...LEGACY_FILES]);
}

function holds({ repository }: Project, id: string, names: readonly string[]): boolean {
  return names.some((name) => exists(join(repository.root, chainFolder(id), name)));
}
