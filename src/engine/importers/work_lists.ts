// Queues the open work of ralph, Task Master or spec-kit: a feature for each item. Their files are only read.
import { basename, dirname, join, resolve } from "node:path";
import { salvageJson } from "../../core/documents/json_file.ts";
import { branchOf, DRAFTS } from "../../core/chain.ts";
import type { Facts } from "../../core/facts.ts";
import { type FileLimit, MAX_REQUEST_LENGTH } from "../../core/limits.ts";
import { HarnessError } from "../../core/error.ts";
import { normalizeText, oneLine, plural } from "../../core/text.ts";
import { askGit } from "../../exec/git/git.ts";
import { isRalph, readRalph } from "../../interop/ralph.ts";
import { isSpecKit, readSpecKit } from "../../interop/spec_kit.ts";
import { isTaskMaster, readTaskMaster } from "../../interop/task_master.ts";
import { discoveryOf, openingOf, requestOf } from "../../interop/work_documents.ts";
import { buildOrder, type WorkItem, type WorkList } from "../../interop/work_list.ts";
import { isFile, listFolder, readLimited } from "../../exec/system/files.ts";
import { resolveBase } from "../feature/base.ts";
import { assertRequestIsReadable } from "../feature/named_documents.ts";
import type { Project } from "../feature/project.ts";
import { startFeature, type StartOptions } from "../start.ts";
import { checkpointImporter } from "./checkpoints.ts";
import { type Imported, type Importer, knownFeatures, sourceOf } from "./importer.ts";

const LIMIT: FileLimit = { bytes: 20_000_000, remedy: "Take the finished work out of it" };
const USUAL_FILES = [
  "prd.json",
  "scripts/ralph/prd.json",
  ".taskmaster/tasks/tasks.json",
  "tasks/tasks.json",
];
const SPEC_KIT_FILES = ["spec.md", "tasks.md"];
const RALPH_LOG = "progress.txt";

export const workListImporter: Importer = {
  usualPath: "prd.json, .taskmaster/tasks/tasks.json, specs/*/spec.md",
  find: (folder) => {
    const specs = basename(folder) === "specs" ? folder : join(folder, "specs");
    return [
      ...USUAL_FILES.map((path) => join(folder, path)),
      ...listFolder(specs).map(({ name }) => join(specs, name)),
    ].filter(isWorkList);
  },
  // A checkpoint file has a lower limit, which its own importer names.
  accepts: (path) => basename(path) !== checkpointImporter.usualPath && isWorkList(path),
  run: (project, path) => queueWorkList(project, path),
};

/** `path` is a file, or one of spec-kit's folders. */
export function isWorkList(path: string): boolean {
  return readerOf(resolve(path)) !== undefined;
}

/** An item that was queued before is left as it is, so that an interrupted import can be run again. */
export async function queueWorkList(
  project: Project,
  path: string,
  options: StartOptions = {},
): Promise<Imported[]> {
  const source = sourceOf(project, path);
  const list = readerOf(resolve(path))?.(source);
  if (!list) throw new HarnessError("usage", `${source} holds no list of work`);
  const steps = buildOrder(list, source);
  const long = steps.find(({ item }) => requestOf(list, item).length > MAX_REQUEST_LENGTH);
  if (long) {
    const fault = `${oneLine(long.item.key)} is over the limit of ${MAX_REQUEST_LENGTH} characters`;
    throw new HarnessError("usage", `${source}: ${fault}`, {
      hint: "Shorten it, then run the command again",
    });
  }

  const known = await knownFeatures(project);
  const earlierOf = (item: WorkItem): Facts | undefined =>
    known.find(({ progress }) => progress.opened.description.startsWith(openingOf(list, item)));
  // All at once, since an item starts from the one before it, and would miss what is committed in between.
  const requests = steps.filter(({ item }) => !earlierOf(item)).map(({ item }) => requestOf(list, item));
  const folder = isFile(resolve(path)) ? dirname(source) : source;
  const read = [basename(source), ...SPEC_KIT_FILES, RALPH_LOG].map((name) => join(folder, name));
  const { commit } = await resolveBase(project, options.base);
  await assertRequestIsReadable(project, requests.join("\n"), commit, read);

  const starts = new Map<WorkItem | undefined, string | undefined>([[undefined, options.after]]);
  const imported: Imported[] = [];
  for (const { item, after } of steps) {
    const earlier = earlierOf(item);
    const id = earlier?.id ?? await queueItem(project, list, item, { ...options, after: starts.get(after) });
    starts.set(item, !earlier || await canStartFrom(project, earlier) ? id : starts.get(after));
    const summary = `${oneLine(item.key)} ${earlier ? "was imported already, as" : "is queued as"} ${id}`;
    imported.push({ source, feature: id, changed: !earlier, summary, notes: [], next: null });
  }
  const done = list.items.filter(({ state }) => state === "done").length;
  const left = list.items.filter((item) => item.state !== "done" && !starts.has(item)).map(({ key }) => key);
  return [...imported, {
    source,
    feature: null,
    changed: false,
    summary: `${done} of ${plural(list.items.length, "item")} done already`,
    notes: [
      ...list.notes,
      ...left.length > 0
        ? [
          `Left out, as cancelled, deferred, blocked, in review or waiting for one that is: ${
            oneLine(left.join(", "), 300)
          }`,
        ]
        : [],
    ],
    next: imported.some(({ changed }) => changed) ? "agent-harness loop" : null,
  }];
}

async function queueItem(
  project: Project,
  list: WorkList,
  item: WorkItem,
  options: StartOptions,
): Promise<string> {
  const discovery = options.track !== "quick" && discoveryOf(list, item);
  const prepared = discovery
    ? { documents: { [DRAFTS.interviewer]: discovery }, history: () => [] }
    : undefined;
  return (await startFeature(project, requestOf(list, item), { ...options, prepared, isReadable: true })).id;
}

/** Not once it is finished and merged, or its branch is gone. */
async function canStartFrom({ repository }: Project, { id, progress }: Facts): Promise<boolean> {
  const branch = `refs/heads/${branchOf(id, progress.opened.branch)}`;
  return !progress.closed || !!await askGit(repository.root, ["for-each-ref", "--no-merged=HEAD", branch]);
}

function readerOf(path: string): ((source: string) => WorkList) | undefined {
  if (/\.jsonc?$/i.test(path)) {
    const json = textAt(path);
    const data = salvageJson(normalizeText(json));
    if (isRalph(data)) return (source) => readRalph(json, source);
    const state = (): string => textAt(join(dirname(path), "../state.json"));
    return isTaskMaster(data) ? (source) => readTaskMaster(json, source, state()) : undefined;
  }
  const isNamed = SPEC_KIT_FILES.includes(basename(path));
  const folder = isNamed ? dirname(path) : path;
  const [spec = "", tasks = ""] = SPEC_KIT_FILES.map((name) => textAt(join(folder, name)));
  if (!(isNamed ? [textAt(path)] : [spec, tasks]).some(isSpecKit)) return undefined;
  return (source) => {
    const design = designIn(folder).map((name) => join(isNamed ? dirname(source) : source, name));
    return readSpecKit(spec, tasks, basename(folder), design);
  };
}

/** The plan, the data model, the contracts and the like. */
function designIn(folder: string): string[] {
  const documents = listFolder(folder).map(({ name }) => name)
    .filter((name) => name.endsWith(".md") && !SPEC_KIT_FILES.includes(name));
  const contracts = listFolder(join(folder, "contracts")).filter(({ name }) => !name.startsWith("."));
  return [...documents.sort(), ...contracts.map(({ name }) => `contracts/${name}`).sort()];
}

/** A pipe is left unread, for whoever takes it as a request. */
function textAt(path: string): string {
  return isFile(path) ? readLimited(path, LIMIT, path) ?? "" : "";
}
