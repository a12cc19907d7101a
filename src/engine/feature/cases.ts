// The regression set: each failed review and escalation, kept with all that it takes to run it again.
import { join } from "node:path";
import { z } from "zod";
import { formatJournal, JOURNAL_FILE } from "../../core/documents/journal.ts";
import { formatJson, parseJson } from "../../core/documents/json_file.ts";
import { askSchema } from "../../core/asks/ask.ts";
import { INTEGRATION } from "../../core/chain.ts";
import { messageOf } from "../../core/error.ts";
import { type Entry, FORMAT_VERSION } from "../../core/events.ts";
import { type Incident, incidentsOf } from "../../core/incidents.ts";
import { planReplay, replayKindSchema } from "../../core/replay.ts";
import { verdictSchema } from "../../core/verdict.ts";
import { exists, listFolder, readText, remove, writeAtomic } from "../../exec/system/files.ts";
import type { Feature } from "./feature.ts";
import type { Project } from "./project.ts";

const CASE_FILE = "case.json";
const TREE_FIELDS = ["tree", "from", "changeset", "accepted"];

const count = z.number();
const caseSchema = z.object({
  id: z.string(),
  feature: z.string(),
  kind: z.enum(["review", "escalation"]),
  at: z.string(),
  base: z.string(),
  task: z.string().optional(),
  failure_class: z.string(),
  verdict: verdictSchema.optional(),
  role: z.literal("security").optional(),
  park: askSchema.optional(),
  /** Null if there is nothing that could be run again. */
  replay: z.object({
    kind: replayKindSchema,
    spend: z.object({
      tokens: count,
      cost_usd: count,
      calls: count,
      unknown_tokens: count,
      unknown_cost: count,
    }),
  }).nullable(),
});

export type Case = z.infer<typeof caseSchema>;

export function regressDir({ repository }: Project): string {
  return join(repository.stateDir, "regress");
}

/** Holds `case.json`, `change.patch`, and the `journal.jsonl`, `chain/` and `objects/` that a replay starts from. */
export function caseDir(project: Project, id: string): string {
  return join(regressDir(project), "cases", id);
}

/** Keeps the cases that the feature has not kept yet. A failure to is a warning, and never stops the feature. */
export async function keepCases(feature: Feature): Promise<void> {
  const entries = feature.entries();
  for (const incident of incidentsOf(entries)) {
    const id = `${feature.id}/${incident.name}`;
    const folder = caseDir(feature.project, id);
    if (exists(folder)) continue;
    const draft = join(feature.dir, `case-${crypto.randomUUID()}`);
    try {
      await writeCase(draft, id, feature, incident, entries);
      Deno.mkdirSync(caseDir(feature.project, feature.id), { recursive: true });
      if (!exists(folder)) Deno.renameSync(draft, folder);
    } catch (error) {
      await feature.record({
        type: "warned",
        message: `The regression case ${id} was not kept: ${messageOf(error)}`,
      });
    } finally {
      remove(draft);
    }
  }
}

/** The oldest first. */
export function readCases(project: Project): Case[] {
  const names = (path: string): string[] =>
    listFolder(caseDir(project, path)).map(({ name }) => join(path, name));
  return names("").flatMap(names).flatMap((id) => {
    const path = join(caseDir(project, id), CASE_FILE);
    const text = readText(path);
    return text === undefined ? [] : [parseJson(text, caseSchema, path, "Delete the file to drop the case")];
  }).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** The empty folder stays, so that the case is not kept a second time. */
export function dropCase(project: Project, { id }: Case): void {
  const folder = caseDir(project, id);
  for (const name of [CASE_FILE, ...listFolder(folder).map(({ name }) => name)]) remove(join(folder, name));
}

async function writeCase(
  folder: string,
  id: string,
  feature: Feature,
  incident: Incident,
  entries: readonly Entry[],
): Promise<void> {
  const { kind, at, line, task, failure_class, verdict, role, park } = incident;
  const past = entries.slice(0, line + 1);
  const { commit = "", tree = "" } = past.findLast((entry) => entry.type === "based") ?? {};
  const plan = planReplay(incident, entries);
  const replay = plan ? { kind: plan.kind, spend: plan.spend } : null;
  const kept: Case = {
    id,
    feature: feature.id,
    kind,
    at,
    base: commit,
    task,
    failure_class,
    verdict,
    role,
    park,
    replay,
  };
  writeAtomic(join(folder, CASE_FILE), formatJson({ v: FORMAT_VERSION, ...kept }));

  const judged = past.filter((entry) => entry.type === "judged").findLast((entry) => entry.task === task);
  const work = past.filter((entry) => entry.type === "worked").findLast((entry) => entry.task === task);
  const [from, to] = work && task !== INTEGRATION ? [work.from, work.tree] : [tree, judged?.changeset];
  if (to) await feature.snapshots.savePatch(from, to, join(folder, "change.patch"));
  if (!plan) return;

  writeAtomic(join(folder, JOURNAL_FILE), formatJournal(plan.before));
  for (const [name, text] of plan.kind === "discovery" ? [] : feature.documents()) {
    writeAtomic(join(folder, "chain", name), text);
  }
  await packTrees(feature, plan.before, commit, join(folder, "objects/pack"));
}

/** Copies every snapshot that these entries name, less what the base commit holds. */
async function packTrees(
  { snapshots }: Feature,
  entries: Entry[],
  base: string,
  folder: string,
): Promise<void> {
  const named = entries.flatMap(Object.entries).filter(([key]) => TREE_FIELDS.includes(key)).map(([, id]) =>
    id
  );
  const found = await snapshots.git(["cat-file", "--batch-check"], {
    input: `${[...new Set(named)].join("\n")}\n`,
  });
  const trees = found.match(/^\w+(?= tree )/gm) ?? [];
  Deno.mkdirSync(folder, { recursive: true });
  const input = `${[...trees, `^${base}^{tree}`].join("\n")}\n`;
  await snapshots.git(["pack-objects", "--quiet", "--revs", join(folder, "pack")], { input });
}
