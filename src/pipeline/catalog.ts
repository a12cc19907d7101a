// Finds features wherever they are known: by a journal, a committed chain, the older tool's files or the queue.
import { join } from "node:path";
import { parseChain, readDocuments } from "../artifacts/documents.ts";
import { Journal, JOURNAL_FILE, stamp } from "../artifacts/journal.ts";
import { LEGACY_FILES } from "../artifacts/legacy.ts";
import { queueOf } from "../artifacts/queue.ts";
import { chainFolder, DRAFTS } from "../core/chain.ts";
import { HarnessError } from "../core/error.ts";
import type { Facts } from "../core/facts.ts";
import { isFeatureId } from "../core/feature_id.ts";
import { oneLine } from "../core/text.ts";
import { exists, listFolder } from "../system/files.ts";
import { factsFrom, Feature, featuresDir } from "./feature.ts";
import { importFeature, previewImport } from "./importers/loop_harness.ts";
import type { Project } from "./project.ts";

/** The queue's features in its order, then the others by name. */
export function featureIds(project: Project): string[] {
  const names = (folder: string): string[] => listFolder(folder).map(({ name }) => name).filter(isFeatureId);
  return [
    ...new Set([
      ...queueOf(project).read().features.map(({ id }) => id),
      ...names(featuresDir(project)).filter((id) => exists(join(featuresDir(project), id, JOURNAL_FILE))),
      ...names(join(project.repository.root, "specs"))
        .filter((id) => wasRunElsewhere(project, id) || holds(project, id, [DRAFTS.interviewer])),
    ]),
  ];
}

export function assertKnown(project: Project, id: string): void {
  if (isFeatureId(id) && (new Feature(project, id).exists || isChainFolder(project, id))) return;
  // Before the full listing, which `status` would otherwise make once for each queued feature.
  if (queueOf(project).read().features.some((entry) => entry.id === id)) return;
  const ids = featureIds(project);
  if (ids.includes(id)) return;
  const near = ids.find((known) =>
    known.toLowerCase().includes(id.toLowerCase().replace(/^specs\/|\/$/g, ""))
  );
  throw new HarnessError("usage", `There is no feature "${oneLine(id)}"`, {
    hint: near ? `Did you mean ${near}` : "List them with: agent-harness status",
  });
}

/** A feature's facts, for looking only: one that has no journal here is not given one. */
export async function readFacts(project: Project, id: string): Promise<Facts> {
  assertKnown(project, id);
  const feature = new Feature(project, id);
  if (feature.exists) return feature.facts();
  const entries = holds(project, id, [JOURNAL_FILE])
    ? [
      ...new Journal(join(feature.folder, JOURNAL_FILE)).readNew(),
      ...stamp([{ type: "committed", commit: null }]),
    ]
    : stamp(await previewImport(feature));
  return factsFrom(project, id, entries, parseChain(readDocuments(feature.folder)));
}

/** A feature to act on. One that the older tool or a person began is imported first. */
export async function takeFeature(project: Project, id: string): Promise<Feature> {
  assertKnown(project, id);
  const feature = new Feature(project, id);
  if (feature.exists) return feature;
  if (holds(project, id, [JOURNAL_FILE])) {
    throw new HarnessError("refusal", `Feature ${id} is committed`, {
      hint: `See: agent-harness status ${id}`,
    });
  }
  await importFeature(feature);
  return feature;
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
