// Copies a clone's features and queue from its files to the team's store, once. The files are only read.
import { join } from "node:path";
import type { Config } from "../../core/config.ts";
import { parseJournal, stamp } from "../../core/documents/journal.ts";
import { HarnessError } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import {
  editsBetween,
  EMPTY_QUEUE,
  MAIN_QUEUE,
  type Queue,
  queueAfter,
  type QueueEvent,
  queueEventsIn,
} from "../../core/queue.ts";
import { askGit } from "../../exec/git/git.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { filesUnder, readDocuments } from "../../store/documents.ts";
import { FileStore } from "../../store/file_store.ts";
import type { PostgresStore } from "../../store/postgres/postgres_store.ts";
import { queueFile } from "../../store/queue_file.ts";
import { runningLoops } from "../presence.ts";
import type { Remote } from "./remote.ts";
import type { SharedQueue } from "./shared_queue.ts";
import { SharedTrees } from "./shared_trees.ts";

interface Move {
  repository: Repository;
  config: Config;
  store: PostgresStore;
  queue: SharedQueue;
  remote: Remote;
}

/** Each part can be repeated, so the next command finishes a move that was cut short. */
export async function moveIn(move: Move): Promise<void> {
  const { repository: { stateDir }, store } = move;
  using _turn = await awaitLock(join(stateDir, "team/move.lock"));
  const path = join(stateDir, "team/clone");
  if (!readText(path)) writeAtomic(path, crypto.randomUUID());
  const key = `moved/${readText(path)}`;
  if ((await store.notes([key])).size > 0) return;

  // It would go on building from the files what the team builds too.
  const [loop] = runningLoops(move);
  if (loop) {
    throw new HarnessError(
      "operational",
      "Cannot move to the team's store while a loop runs on this clone's files",
      {
        hint: `Stop it, then run the command again: kill ${loop}`,
      },
    );
  }
  const files = new FileStore(stateDir);
  const journals = await files.list();
  // First, or another clone would export the features' traces again.
  const receipts = filesUnder(stateDir, "export/").filter((name) => name.includes("/features/"));
  await store.putNotes(
    new Map(receipts.map((name) => [name, JSON.parse(readText(join(stateDir, name)) ?? "{}")])),
  );
  for (const id of journals.filter(isFeatureId)) await moveFeature(move, files, id);
  for (const name of journals.filter((name) => !isFeatureId(name) && !name.startsWith(MAIN_QUEUE))) {
    // What a front keeps, such as the comments that it has answered. The first clone's stands.
    const lines = await files.read(name);
    if (lines.length > 0) await store.append(name, 0, lines);
  }
  await moveQueue(move, await queueIn(move, files, journals));
  await store.putNotes(new Map([[key, true]]));
}

async function moveFeature(move: Move, files: FileStore, id: string): Promise<void> {
  const { repository, store, remote } = move;
  const dir = join(repository.stateDir, "features", id);
  await using lease = await files.lease(id);
  if (!lease) {
    throw new HarnessError("operational", `Cannot move ${id} to the team's store while it is running`, {
      hint: "Wait for the command that began before store.url was set, then run the command again",
    });
  }
  const lines = await files.read(id);
  const stored = await store.read(id);
  // Since a move that was cut short, either journal may have gone on.
  const isStart = stored.length < lines.length && stored.every((line, index) => line === lines[index]);
  if (!isStart && stored[0] === lines[0]) return;
  if (!isStart) {
    throw new HarnessError("operational", `The team has another feature that is also named ${id}`, {
      hint: `Move this clone's out of the way, and queue it again under another id: ${dir}`,
    });
  }
  const entries = parseJournal(lines, join(dir, "journal.jsonl"));
  for (const text of files.blobs(id)) await store.putBlob(id, text);
  // A stored feature may have its documents beside the journal, and not in it.
  const beside = entries.some(({ type }) => type === "document") ? [] : readDocuments(join(dir, "chain"));
  for (const [name, text] of beside) {
    lines.push(JSON.stringify(stamp([{ type: "document", name, blob: await store.putBlob(id, text) }])[0]));
  }
  if (await holdsUnsharedWork(repository, entries)) {
    await new SharedTrees({ id, dir, entries: () => entries }, move, remote, store).claim();
  }
  await store.append(id, stored.length, lines.slice(stored.length));
}

async function holdsUnsharedWork({ root }: Repository, entries: Entry[]): Promise<boolean> {
  const last = entries.findLast(({ type }) =>
    ["committed", "completed", "abandoned", "reopened"].includes(type)
  );
  if (last?.type !== "committed") return !last || last.type === "reopened";
  return !!last.commit && !!await askGit(root, ["rev-list", "-1", last.commit, "--not", "--remotes"]);
}

/** Each checkout had a queue of its own, and the team has one. */
async function queueIn(move: Move, files: FileStore, journals: string[]): Promise<Queue> {
  let queue = EMPTY_QUEUE;
  for (const journal of journals.filter((name) => name.startsWith(MAIN_QUEUE))) {
    queue = queueAfter(queue, queueEventsIn(await files.read(journal)));
  }
  const file = queueFile(move);
  const edited = queue === EMPTY_QUEUE ? { before: queue, after: file.read() } : file.edited();
  return queueAfter(
    queue,
    edited ? editsBetween(edited.before, edited.after, (id) => journals.includes(id)) : [],
  );
}

async function moveQueue({ store, queue }: Move, own: Queue): Promise<void> {
  while (own.features.length > 0) {
    const stored = await store.read(MAIN_QUEUE);
    const before = queueAfter(EMPTY_QUEUE, queueEventsIn(stored));
    const known = new Set(before.features.map(({ id }) => id));
    const events = own.features.filter(({ id }) => !known.has(id)).map((entry): QueueEvent => ({
      type: "listed",
      entry,
    }));
    if (own.paused && stored.length === 0) events.push({ type: "paused", paused: true });
    if (events.length === 0 || await queue.append(stored.length, before, events)) return;
  }
}
