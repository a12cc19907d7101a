// Finds features wherever they are known: by a journal, a committed record, the older tool's files or the queue.
import { join } from "node:path";
import { chainFolder, DRAFTS, featureRecordedAt } from "../core/chain.ts";
import { stamp } from "../core/documents/journal.ts";
import { HarnessError } from "../core/error.ts";
import type { Facts } from "../core/facts.ts";
import { isFeatureId } from "../core/feature_id.ts";
import { hint, RUN } from "../core/hint.ts";
import { oneLine } from "../core/text.ts";
import { exists, listFolder } from "../exec/system/files.ts";
import { LEGACY_FILES } from "../interop/loop_harness.ts";
import { readDocuments } from "../store/documents.ts";
import { isInCheckout, readElsewhere, recordedInCheckout, recordedOnBranches } from "./feature/elsewhere.ts";
import { factsFrom, type Feature, openFeature, progressFrom } from "./feature/feature.ts";
import type { Project } from "./feature/project.ts";
import { readQueue } from "./feature/queue.ts";
import { assertFolderIsFree } from "./feature/users_files.ts";

const importer = () => import("./importers/loop_harness.ts");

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
  const { root } = project.repository;
  const onBranches = await recordedOnBranches(root, (id) => !known.has(id));
  const others = [
    ...folders.filter((id) => !known.has(id) && isFeature(id)),
    ...recordedInCheckout(root),
    ...onBranches.keys(),
  ];
  return [...new Set([...known, ...others.sort()])];
}

/** A feature to look at. One that has no journal here is not given one. */
export async function readFeature(project: Project, id: string): Promise<Feature> {
  const feature = await findFeature(project, id);
  if (feature.exists) return feature;
  const recorded = await readElsewhere(project, id);
  return recorded
    ? feature.assume(recorded.entries, recorded.documents)
    : feature.assume(stamp(await (await importer()).previewImport(feature)), readDocuments(feature.folder));
}

export async function readFacts(project: Project, id: string): Promise<Facts> {
  return (await readFeature(project, id)).facts();
}

/** The facts of those of `ids` that a person has written into the queue's file, and nowhere else. */
export async function onlyInQueue(project: Project, ids: string[]): Promise<Map<string, Facts>> {
  const { root } = project.repository;
  const left = new Set(ids).difference(new Set(await project.store.list()));
  for (const { name } of listFolder(join(root, "specs"))) {
    left.delete(featureRecordedAt(`specs/${name}`) ?? name);
  }
  if (left.size === 0) return new Map();
  const onBranches = await recordedOnBranches(root, (id) => left.has(id));
  const entries = (await readQueue(project)).features.filter(({ id }) => left.has(id) && !onBranches.has(id));
  const preview = await (await importer()).previewLines(project);
  let first: Facts | undefined;
  return new Map(entries.map((entry) => {
    const [{ id }, journal] = [entry, stamp(preview(entry))];
    // With no documents and one base, they differ only in their progress.
    first ??= factsFrom(project, id, journal, { contracts: {} });
    return [id, { ...first, id, progress: progressFrom(id, journal) }];
  }));
}

/**
 * A feature to act on. One that another clone, the older tool or a person began is taken over first.
 * One that has landed from another clone cannot be, so `orLanded` is for an act that writes nothing to it.
 */
export async function takeFeature(project: Project, id: string, { orLanded = false } = {}): Promise<Feature> {
  const feature = await findFeature(project, id);
  if (feature.exists && project.team) {
    await project.team.catchUp(feature);
    await feature.showDocuments();
  }
  if (feature.exists) return feature;
  const recorded = await readElsewhere(project, id);
  if (recorded && !recorded.commit) {
    if (orLanded) return feature.assume(recorded.entries, recorded.documents);
    throw new HarnessError("refusal", `Feature ${id} is committed`, { hint: hint`See: ${RUN.status(id)}` });
  }
  if (recorded?.commit) await assertVerifies(project, id, recorded.commit);
  // spec-kit keeps a plan.md of its own there, which a planner would write over.
  else if (holds(project, id, ["spec.md"]) && !holds(project, id, [DRAFTS.interviewer])) {
    await assertFolderIsFree(project, id, "HEAD", []);
  }
  await (recorded
    ? feature.create(recorded.entries, recorded.documents)
    : (await importer()).importFeature(feature));
  return feature;
}

/** Its approved checks are commands, which this machine would run. */
async function assertVerifies(project: Project, id: string, commit: string): Promise<void> {
  const { verify } = await import("./verify/verify.ts");
  const { commits } = await verify(project, commit);
  const [broken] = commits.flatMap(({ broken }) => broken);
  if (!broken) return;
  throw new HarnessError("refusal", `The record of ${id} does not hold: ${broken.detail}`, {
    hint: `See: agent-harness verify ${commit.slice(0, 12)}`,
  });
}

async function findFeature(project: Project, id: string): Promise<Feature> {
  const feature = isFeatureId(id) ? await openFeature(project, id) : undefined;
  if (feature?.exists || feature && (isChainFolder(project, id) || wasRunElsewhere(project, id))) {
    return feature;
  }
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

function isChainFolder(project: Project, id: string): boolean {
  return holds(project, id, Object.values(DRAFTS));
}

/** Whether the checkout holds the results of a run in another clone, or of the older tool. */
export function wasRunElsewhere(project: Project, id: string): boolean {
  return isInCheckout(project.repository.root, id) || holds(project, id, LEGACY_FILES);
}

function holds({ repository }: Project, id: string, names: readonly string[]): boolean {
  return names.some((name) => exists(join(repository.root, chainFolder(id), name)));
}
