// The order of work, as a journal of its own. What it says of a feature is an index of that feature's journal.
import { z } from "zod";
import { isFeatureId } from "./feature_id.ts";
import { MAX_REQUEST_LENGTH } from "./limits.ts";
import type { Progress } from "./progress.ts";
import { jsonIn } from "./documents/json_file.ts";

export const queueEntrySchema = z.looseObject({
  id: z.string().refine(isFeatureId, "Not a usable feature id"),
  description: z.string("Expected the request, as text")
    .max(MAX_REQUEST_LENGTH, `Over the limit of ${MAX_REQUEST_LENGTH} characters`),
  status: z.string().trim().toLowerCase().pipe(z.enum(["pending", "parked", "done", "abandoned"])).default(
    "pending",
  ),
  auto_approve: z.boolean().default(false),
  queuedAt: z.string().optional(),
  requeuedAt: z.string().optional(),
  lastTokens: z.number().optional(),
  error: z.string().optional(),
});

const queueEventSchema = z.discriminatedUnion("type", [
  /** A new entry goes last. One that is there keeps its place, and its description if this has none. */
  z.object({ type: z.literal("listed"), entry: queueEntrySchema.partial({ description: true }) }),
  z.object({ type: z.literal("removed"), id: z.string() }),
  /** These take the places that they hold between them, in this order. */
  z.object({ type: z.literal("ordered"), ids: z.array(z.string()) }),
  z.object({ type: z.literal("paused"), paused: z.boolean() }),
]);

export type QueueEntry = z.infer<typeof queueEntrySchema>;
export type QueueEvent = z.infer<typeof queueEventSchema>;

export interface Queue {
  paused: boolean;
  features: readonly QueueEntry[];
}

/** What the queue says of one feature. */
export interface Listing {
  paused: boolean;
  status?: QueueEntry["status"];
}

/** The journal of the main checkout's queue, or of a team's. No feature's id starts with an underscore. */
export const MAIN_QUEUE = "_queue";

export const EMPTY_QUEUE: Queue = { paused: false, features: [] };

export function queueEventsIn(lines: readonly string[]): QueueEvent[] {
  // A damaged line loses nothing that the feature's own journal does not have.
  return lines.flatMap((line) => queueEventSchema.safeParse(jsonIn(line)).data ?? []);
}

export function queueAfter(queue: Queue, events: readonly QueueEvent[]): Queue {
  if (events.length === 0) return queue;
  let { paused } = queue;
  let features = new Map(queue.features.map((entry) => [entry.id, entry]));
  for (const event of events) {
    if (event.type === "paused") paused = event.paused;
    else if (event.type === "removed") features.delete(event.id);
    else if (event.type === "listed") {
      const { entry, entry: { id } } = event;
      features.set(id, { ...entry, description: entry.description ?? features.get(id)?.description ?? id });
    } else {
      const moved = [...new Set(event.ids)].flatMap((id) => features.get(id) ?? []);
      const places = new Set(moved);
      const order = [...features.values()].map((entry) => places.has(entry) && moved.shift() || entry);
      features = new Map(order.map((entry) => [entry.id, entry]));
    }
  }
  return { paused, features: [...features.values()] };
}

/** What a person did to the queue's file. `isStarted` features have a journal, which alone says where they stand. */
export function editsBetween(before: Queue, after: Queue, isStarted: (id: string) => boolean): QueueEvent[] {
  const old = new Map(before.features.map((entry) => [entry.id, JSON.stringify(entry)]));
  const ids = new Set(after.features.map(({ id }) => id));
  const listed = after.features
    .filter((entry) =>
      !old.has(entry.id) || !isStarted(entry.id) && old.get(entry.id) !== JSON.stringify(entry)
    );
  const expected = new Set([...old.keys(), ...ids].filter((id) => ids.has(id)));
  return [
    // A loop asks the journal of each parked entry where it really stands.
    ...listed.map((entry): QueueEvent => (
      { type: "listed", entry: isStarted(entry.id) ? { ...entry, status: "parked" } : entry }
    )),
    ...[...old.keys()].filter((id) => !ids.has(id)).map((id): QueueEvent => ({ type: "removed", id })),
    ...String([...expected]) === String([...ids])
      ? []
      : [{ type: "ordered", ids: [...ids] } satisfies QueueEvent],
    ...before.paused === after.paused ? [] : [{ type: "paused", paused: after.paused } as const],
  ];
}

export function queueStatusOf({ closed, parked, landed }: Progress): QueueEntry["status"] {
  if (closed) return closed.type === "abandoned" && !landed ? "abandoned" : "done";
  return parked ? "parked" : "pending";
}

export function isOpenEntry({ status }: Pick<Listing, "status">): boolean {
  return status === "pending" || status === "parked";
}
