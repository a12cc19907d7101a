// Gives a journal to a feature that loop-engineering-harness, or a person with an editor, began.
// Reviews, spend and uncommitted work carry over. The approval does not: it never signed the checks.
import { join } from "node:path";
import { parseChain, readDocuments } from "../../store/documents.ts";
import { type LegacyRun, readLegacyRun } from "../../interop/loop_harness.ts";
import { questionsFile } from "../../store/queue_file.ts";
import { APPROVE, ask, REQUEUE } from "../../core/asks/ask.ts";
import { type Chain, chainFolder, INTEGRATION, type Task } from "../../core/chain.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { covers, withLockfiles } from "../../core/footprint.ts";
import type { QueueEntry } from "../../core/queue.ts";
import { chainProblems } from "../../core/requirements.ts";
import { exclude } from "../../exec/git/exclude.ts";
import { askGit, git, splitNul } from "../../exec/git/git.ts";
import type { Change } from "../../exec/git/snapshots.ts";
import { copyIndex, WorkingFiles } from "../../exec/git/working_files.ts";
import { remove } from "../../exec/system/files.ts";
import { type Base, basedOn, resolveBase } from "../feature/base.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { readQueue } from "../feature/queue.ts";

interface Found {
  run: LegacyRun;
  chain: Chain;
  entry: QueueEntry | undefined;
  base: Base;
  tasks: Task[];
  finished: boolean;
  by: string;
}

export async function importFeature(feature: Feature): Promise<void> {
  const found = await survey(feature);
  const based = await basedOn(feature, found.base, false);
  const work = found.run.approved && !found.finished
    ? await carryWork(feature, found, based.tree)
    : undefined;
  if (!found.finished) exclude(feature.project.repository, feature.ownPaths);
  await feature.create(history(feature, found, based, work));
}

/** The journal that an import would start, less the work. Writes nothing. */
export async function previewImport(feature: Feature): Promise<Event[]> {
  const found = await survey(feature);
  return history(feature, found, asBased(found.base));
}

/** As `previewImport`, for features that are no more than a line in the queue. Git is asked once for them all. */
export async function previewLines(project: Project): Promise<(entry: QueueEntry) => Event[]> {
  const [base, by] = [await resolveBase(project), currentUser(project)];
  const nothing = { run: { approved: false, tokens: 0, reviews: [] }, chain: { contracts: {} }, tasks: [] };
  return (entry) =>
    history(
      { project, id: entry.id },
      { ...nothing, entry, base, by, finished: entry.status === "done" },
      asBased(base),
    );
}

function asBased(base: Base): EventOf<"based"> {
  return { type: "based", ...base, tree: base.commit, red: false };
}

async function survey({ project, id, folder, home }: Feature): Promise<Found> {
  const run = readLegacyRun(folder);
  const chain = parseChain(readDocuments(folder));
  const tasks = chain.plan?.tasks ?? [];
  const entry = (await readQueue(project)).features.find((entry) => entry.id === id);
  const finished = entry?.status === "done" ||
    (hasPassed(run, INTEGRATION) && await wasCommitted(home, id, tasks));
  return { run, chain, entry, tasks, finished, base: await resolveBase(project), by: currentUser(project) };
}

/** That tool never looked. Once the final review is in a commit, edits to the same files are later work. */
async function wasCommitted(home: string, id: string, tasks: Task[]): Promise<boolean> {
  const committed = await askGit(home, ["ls-tree", "--name-only", "HEAD", "--", chainFolder(id)]);
  if (committed?.includes(`/review.${INTEGRATION}.`)) return true;
  const dirty = await git(home, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return !splitNul(dirty).some((line) => tasks.some((task) => covers(task.footprint, line.slice(3))));
}

interface Carried {
  /** The base with the work of the tasks that passed. */
  tree: string;
  files: string[];
  unfinished: EventOf<"worked">[];
}

/** Sorts the checkout's uncommitted changes by footprint. What no footprint covers is the user's own. */
async function carryWork(feature: Feature, { run, tasks }: Found, base: string): Promise<Carried> {
  const owners = tasks.toSorted((a, b) => Number(hasPassed(run, b.id)) - Number(hasPassed(run, a.id)));
  const ownerOf = ({ path }: Change): string | undefined =>
    owners.find((task) => covers(withLockfiles(task.footprint), path))?.id;
  const changes = (await uncommittedChanges(feature, base)).filter(ownerOf);
  const passed = (change: Change): boolean => hasPassed(run, ownerOf(change) ?? "");
  const tree = await feature.snapshots.overlay(base, changes.filter(passed));
  const unfinished: EventOf<"worked">[] = [];
  for (const [task = "", own] of Map.groupBy(changes.filter((change) => !passed(change)), ownerOf)) {
    const attempt = 1 + (run.reviews.findLast((review) => review.task === task)?.attempt ?? 0);
    const worked = await feature.snapshots.overlay(tree, own);
    unfinished.push({
      type: "worked",
      task,
      attempt,
      from: tree,
      tree: worked,
      digest: "",
      submitted: false,
      denied: [],
    });
  }
  return { tree, files: changes.map(({ path }) => path), unfinished };
}

async function uncommittedChanges(
  { snapshots, home, dir, ownPaths }: Feature,
  base: string,
): Promise<Change[]> {
  const index = join(dir, `import-${Deno.pid}.index`);
  const theirs = await git(home, ["rev-parse", "--path-format=absolute", "--git-path", "index"]);
  try {
    copyIndex(theirs, index);
    const files = new WorkingFiles(snapshots, home, index);
    await files.assume(base);
    return await snapshots.changes(base, await files.snapshot(ownPaths));
  } finally {
    remove(index);
  }
}

function history(
  feature: Pick<Feature, "project" | "id">,
  found: Found,
  based: EventOf<"based">,
  work?: Carried,
): Event[] {
  const { run, entry, finished, by } = found;
  const description = entry?.description ?? feature.id.replace(/[-_]/g, " ");
  const tokens = Math.max(run.tokens, entry?.lastTokens ?? 0);
  const tree = work?.tree ?? based.tree;
  const reviews = run.reviews.map((review): Event => ({
    type: "judged",
    ...review,
    source: "import",
    changeset: "",
  }));
  return [
    {
      type: "opened",
      description,
      track: "standard",
      auto_approve: entry?.auto_approve ?? false,
      by,
    },
    based,
    { type: "imported", tokens, tree, carried: work?.files ?? [] },
    ...reviews,
    // An integration review of that tool names no tree of ours, so the final stages run again.
    ...hasPassed(run, INTEGRATION) && !finished
      ? [{ type: "rewritten" as const, tree, by: "import", files: [] }]
      : [],
    ...work?.unfinished ?? [],
    ...finished ? [{ type: "committed", commit: null } as const] : standing(feature, found),
  ];
}

function standing({ project, id }: Pick<Feature, "project" | "id">, { entry, chain, by }: Found): Event[] {
  if (entry?.status === "abandoned") return [{ type: "abandoned", by }];
  if (entry?.status !== "parked") return [];
  const asked = questionsFile(project).read().parked.find((parked) => parked.id === id);
  const signable = asked?.terminal === "needs_approval" && chainProblems(chain, project.config).length === 0;
  const kind = asked?.terminal === "needs_approval"
    ? "plan"
    : asked?.terminal === "escalated"
    ? "failure"
    : "surroundings";
  const park = ask({ id }, kind, asked?.reasons ?? [], {
    question: asked?.question || "This feature was parked by loop-engineering-harness. Should it carry on?",
    evidence: entry.error ? [entry.error] : [],
    actions: [signable ? APPROVE : REQUEUE],
  });
  return [{ type: "parked", park, answers: chain.discovery?.answers.length ?? 0 }];
}

function hasPassed({ reviews }: LegacyRun, task: string): boolean {
  return reviews.findLast((review) => review.task === task)?.verdict.status === "pass";
}
