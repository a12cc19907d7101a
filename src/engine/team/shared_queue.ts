// The team's queue. Its journal is the truth, and the jobs and an index follow it in the same transaction.
import { stamp } from "../../core/documents/journal.ts";
import {
  type Listing,
  MAIN_QUEUE,
  type Queue,
  queueAfter,
  queueEntrySchema,
  type QueueEvent,
} from "../../core/queue.ts";
import type { Job, Jobs } from "../../store/postgres/jobs.ts";
import type { PostgresStore } from "../../store/postgres/postgres_store.ts";

const PAUSED = "paused";
const keyOf = (id: string): string => `listed/${id}`;

export class SharedQueue {
  #jobs: Promise<Jobs> | undefined;

  constructor(private readonly store: PostgresStore, private readonly leaseSeconds: number) {}

  /** As `Store.append`. `before` is the queue at `position`. */
  async append(position: number, before: Queue, events: QueueEvent[]): Promise<boolean> {
    const after = queueAfter(before, events);
    const old = new Map(before.features.map(({ id, status }, place) => [id, { status, place }]));
    const notes = new Map<string, unknown>([[PAUSED, after.paused]]);
    const [added, moved] = [new Map<string, number>(), new Map<string, number>()];
    for (const [place, { id, status }] of after.features.entries()) {
      const was = old.get(id);
      old.delete(id);
      if (status !== was?.status) notes.set(keyOf(id), status);
      if (status !== "pending") continue;
      if (was?.status !== "pending") added.set(id, place);
      if (was && was.place !== place) moved.set(id, place);
    }
    for (const id of old.keys()) notes.set(keyOf(id), null);

    const jobs = added.size + moved.size > 0 ? await this.#open() : undefined;
    const lines = stamp(events).map((entry) => JSON.stringify(entry));
    return await this.store.append(MAIN_QUEUE, position, lines, async (transaction) => {
      await this.store.putNotes(notes, transaction);
      await jobs?.add(added, transaction);
      await jobs?.move(moved, transaction);
    });
  }

  /** Costs the same however long the queue is. */
  async listing(id: string): Promise<Listing> {
    const notes = await this.store.notes([PAUSED, keyOf(id)]);
    const status = notes.get(keyOf(id));
    return {
      paused: notes.get(PAUSED) === true,
      status: status ? queueEntrySchema.shape.status.parse(status) : undefined,
    };
  }

  /** The job of the first pending feature that no worker has. It comes round again while the feature is pending. */
  async next(): Promise<Omit<Job, "done"> | undefined> {
    while (true) {
      const job = await (await this.#open()).next();
      if (!job) return undefined;
      // A transaction that is just making it pending may count on this job, so that one is waited for.
      const isPending = async (): Promise<boolean> =>
        await this.store.settledNote(keyOf(job.feature)) === "pending";
      const settle = async (): Promise<void> => {
        await using settled = job;
        settled.done = !await isPending();
      };
      if (await isPending().catch(() => false)) {
        return { feature: job.feature, [Symbol.asyncDispose]: settle };
      }
      await settle();
    }
  }

  #open(): Promise<Jobs> {
    return this.#jobs ??= Promise.all([import("../../store/postgres/jobs.ts"), this.store.open()])
      .then(([{ Jobs }, scope]) => Jobs.open(scope, this.leaseSeconds))
      .catch((error: unknown) => {
        this.#jobs = undefined;
        throw error;
      });
  }
}
