// The queue's two ledgers: the order of work, and the questions that wait for a person.
import { Buffer } from "node:buffer";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { Config } from "../core/config.ts";
import { FORMAT_VERSION } from "../core/events.ts";
import { isFeatureId } from "../core/feature_id.ts";
import { assertFits, FILE_LIMITS, MAX_REQUEST_LENGTH } from "../core/limits.ts";
import { countBytes } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { readText, removeHalfWritten, sizeOf, unlessMissing, writeAtomic } from "../system/files.ts";
import { lock } from "../system/lock.ts";
import { formatJson, ignoringNulls, parseJson } from "./json_file.ts";
import { sha256 } from "./signature.ts";

const entrySchema = z.looseObject({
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

const queueSchema = z.looseObject({
  paused: z.boolean().optional(),
  features: z.array(ignoringNulls(entrySchema)).default([]),
});

const questionsSchema = z.looseObject({
  parked: z.array(z.looseObject({
    id: z.string(),
    terminal: z.string().default("incomplete"),
    reasons: z.array(z.string()).default([]),
    description: z.string().default(""),
    question: z.string().default(""),
  })).default([]),
});

export type QueueEntry = z.infer<typeof entrySchema>;

const ROOM_FOR_NOTES = 1_000_000;

/** By path. A loop looks at the queue before each step, and to parse a long one costs more than the step. */
const lastSeen = new Map<string, { bytes: Buffer; content: object }>();

/** A JSON file in the checkout, with a private copy that stands in if the file is cleaned away or cut short. */
export class Ledger<T extends object> {
  readonly #path: string;
  readonly #copy: string;

  constructor(repository: Repository, private readonly name: string, private readonly schema: z.ZodType<T>) {
    this.#path = join(repository.root, name);
    this.#copy = join(repository.stateDir, "ledgers", sha256(this.#path).slice(0, 16));
  }

  /** The result is shared with later reads, so it is not to be changed. */
  read(): T {
    assertFits(this.name, sizeOf(this.#path), FILE_LIMITS.ledger);
    const bytes = unlessMissing(() => Deno.readFileSync(this.#path)) ?? new Uint8Array();
    const known = lastSeen.get(this.#path);
    if (known?.bytes.equals(bytes)) return known.content as T;
    const [own, copy] = [new TextDecoder().decode(bytes), readText(this.#copy) ?? ""];
    const text = copy.startsWith(own) ? copy : own;
    const content = parseJson(text, this.schema, this.name, "Correct the file, then run the command again");
    if (own && text === own) lastSeen.set(this.#path, { bytes: Buffer.from(bytes), content });
    return content;
  }

  /** Refuses `text` while the file can still be read, with room left for what the loop notes in it. */
  assertRoomFor(text: string): void {
    const size = sizeOf(this.#path) + countBytes(JSON.stringify(text)) + ROOM_FOR_NOTES;
    assertFits(`With this request, ${this.name}`, size, FILE_LIMITS.ledger);
  }

  /** Lets `change` edit the content in place, with no other writer in between. */
  update<Result>(change: (content: T) => Result): Result {
    using _held = lock(`${this.#copy}.lock`);
    const content = { v: FORMAT_VERSION, ...this.read() };
    lastSeen.delete(this.#path);
    const result = change(content);
    const bytes = Buffer.from(formatJson(content));
    for (const path of [this.#copy, this.#path]) writeAtomic(path, bytes);
    lastSeen.set(this.#path, { bytes, content });
    return result;
  }

  /** Git would show what a killed writer left beside the file. */
  tidy(): void {
    using _held = lock(`${this.#copy}.lock`);
    removeHalfWritten(dirname(this.#path), basename(this.#path));
  }
}

type Place = { repository: Repository; config: Config };

export function queueOf({ repository, config }: Place): Ledger<z.infer<typeof queueSchema>> {
  return new Ledger(repository, config.loop.queue, queueSchema);
}

export function questionsOf({ repository, config }: Place): Ledger<z.infer<typeof questionsSchema>> {
  return new Ledger(repository, config.loop.answer_queue, questionsSchema);
}

const ACTIVE_MARKER = "specs/_active.json";

/** The harness's own files in the checkout, which belong to no feature's change. */
export function ledgerPaths({ loop }: Config): string[] {
  return [
    ...new Set(["specs/_queue.json", "specs/_answers.json", ACTIVE_MARKER, loop.queue, loop.answer_queue]),
  ];
}
