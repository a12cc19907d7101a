// The queue: read from its journal, with whatever a person has since done to its file.
import { join, relative } from "node:path";
import { stamp } from "../../core/documents/journal.ts";
import { ledgerPaths, questionsFile, queueFile } from "../../store/queue_file.ts";
import { sha256 } from "../../core/documents/signature.ts";
import { spendOf } from "../../core/budget.ts";
import { HarnessError } from "../../core/error.ts";
import {
  editsBetween,
  EMPTY_QUEUE,
  isOpenEntry,
  type Listing,
  MAIN_QUEUE,
  type Queue,
  queueAfter,
  type QueueEntry,
  type QueueEvent,
  queueEventsIn,
  queueStatusOf,
} from "../../core/queue.ts";
import { exclude } from "../../exec/git/exclude.ts";
import type { Store } from "../../store/store.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import type { Feature } from "./feature.ts";
import type { Project } from "./project.ts";

interface Stored {
  position: number;
  queue: Queue;
}

/** A loop looks at the queue before each step, and to fold a long one costs more than the step. */
const folded = new WeakMap<Store, Map<string, Stored>>();

export async function readQueue(project: Project): Promise<Queue> {
  const stored = await readStored(project);
  return queueAfter(stored.queue, await editsOf(project, stored));
}

/** In a team, this does not read the whole queue. */
export async function readListing(project: Project, id: string): Promise<Listing> {
  if (project.team) return await project.team.queue.listing(id);
  const { paused, features } = await readQueue(project);
  return { paused, status: features.find((entry) => entry.id === id)?.status };
}

/** Notes where the feature stands, and adds it to the queue if it is not there. */
export async function syncQueue(feature: Feature): Promise<void> {
  const { id, project, home } = feature;
  const place = { ...project, repository: { ...project.repository, root: home } };
  await updateQueue(place, async ({ features }) => {
    const { progress } = (await feature.refresh()).facts();
    const { opened: { description, auto_approve, at }, parked, holdUp, resumedAt } = progress;
    if (!project.team) listQuestion(place, id, parked && { description, ...parked.park });

    const known = features.find((entry) => entry.id === id);
    const entry: QueueEntry = {
      ...known ?? { id, description, auto_approve, queuedAt: at },
      status: queueStatusOf(progress),
      requeuedAt: resumedAt ?? known?.requeuedAt,
      lastTokens: spendOf(progress).tokens || undefined,
      error: holdUp?.type === "stalled" ? holdUp.message : undefined,
    };
    const isNews = Object.keys(entry).some((key) => entry[key] !== known?.[key]);
    return isNews
      ? [{ type: "listed", entry: { ...entry, description: known ? undefined : description } }]
      : [];
  });
}

function listQuestion(project: Project, id: string, question: object | undefined): void {
  const questions = questionsFile(project).read();
  const others = questions.parked.filter((asked) => asked.id !== id);
  if (!question && others.length === questions.parked.length) return;
  questionsFile(project).write({
    ...questions,
    parked: [...others, ...question ? [{ id, ...question }] : []],
  });
}

/** Puts a feature at `position`, counted from 1 among those that are still open. */
export function moveInQueue(project: Project, id: string, position: number): Promise<void> {
  return updateQueue(project, ({ features }) => {
    const open = features.filter(isOpenEntry).map((entry) => entry.id);
    if (!open.includes(id)) {
      throw new HarnessError("usage", `No open feature "${id}" is in the queue`, {
        hint: "See: agent-harness queue list",
      });
    }
    const ids = open.filter((other) => other !== id).toSpliced(position - 1, 0, id);
    return [{ type: "ordered", ids: ids.filter((each, index) => each !== open[index]) }];
  });
}

export function removeFromQueue(project: Project, ids: string[]): Promise<void> {
  return updateQueue(project, () => ids.map((id) => ({ type: "removed", id })));
}

/** While the queue is paused, a loop finishes the steps that it has begun and starts no other. */
export function pauseQueue(project: Project, paused: boolean): Promise<void> {
  exclude(project.repository, ledgerPaths(project.config));
  return updateQueue(project, () => [{ type: "paused", paused }]);
}

async function updateQueue(
  project: Project,
  decide: (queue: Queue) => QueueEvent[] | Promise<QueueEvent[]>,
): Promise<void> {
  using _held = await awaitLock(join(project.repository.stateDir, "queue.lock"));
  while (true) {
    const stored = await readStored(project);
    const edits = await editsOf(project, stored);
    const events = [...edits, ...await decide(queueAfter(stored.queue, edits))];
    if (project.team) {
      if (events.length === 0 || await project.team.queue.append(stored.position, stored.queue, events)) {
        return;
      }
      continue;
    }
    const lines = stamp(events).map((entry) => JSON.stringify(entry));
    if (lines.length > 0 && !await project.store.append(journalOf(project), stored.position, lines)) continue;
    const { paused, features } = queueAfter(stored.queue, events);
    return queueFile(project).write({ paused: paused || undefined, features });
  }
}

async function readStored(project: Project): Promise<Stored> {
  const { store } = project;
  const known = folded.get(store) ?? new Map<string, Stored>();
  const { position, queue } = known.get(journalOf(project)) ?? { position: 0, queue: EMPTY_QUEUE };
  const lines = await store.read(journalOf(project), position);
  const stored = { position: position + lines.length, queue: queueAfter(queue, queueEventsIn(lines)) };
  folded.set(store, known.set(journalOf(project), stored));
  return stored;
}

async function editsOf(project: Project, { position }: Stored): Promise<QueueEvent[]> {
  // A team has no such file: each clone's would be out of date.
  if (project.team) return [];
  const file = queueFile(project);
  if (position === 0) return editsBetween(EMPTY_QUEUE, file.read(), () => false);
  const edited = file.edited();
  if (!edited) return [];
  const started = new Set(await project.store.list());
  return editsBetween(edited.before, edited.after, (id) => started.has(id));
}

/** Outside a team, each checkout has a queue of its own. */
function journalOf({ repository: { root, commonDir }, config, team }: Project): string {
  const path = relative(commonDir, join(root, config.loop.queue));
  return team || path === join("..", "specs/_queue.json")
    ? MAIN_QUEUE
    : `${MAIN_QUEUE}-${sha256(path).slice(0, 12)}`;
}
