// The queue and its open questions as files in the checkout, for people and scripts.
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { Config } from "../core/config.ts";
import { FORMAT_VERSION } from "../core/events.ts";
import { assertFits, FILE_LIMITS } from "../core/limits.ts";
import { type Queue, queueEntrySchema } from "../core/queue.ts";
import { countBytes } from "../core/text.ts";
import type { Repository } from "../exec/git/repository.ts";
import { readLimited, readText, removeHalfWritten, sizeOf, writeAtomic } from "../exec/system/files.ts";
import { formatJson, ignoringNulls, parseJson } from "../core/documents/json_file.ts";
import { sha256 } from "../core/documents/signature.ts";

const queueSchema = z.looseObject({
  paused: z.boolean().default(false),
  features: z.array(ignoringNulls(queueEntrySchema)).default([]),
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

const ROOM_FOR_NOTES = 1_000_000;

type Place = { repository: Repository; config: Config };

/** A JSON file, with a private copy of what was last written to it. */
class ListFile<T extends object> {
  readonly #path: string;
  readonly #copy: string;

  constructor(repository: Repository, private readonly name: string, private readonly schema: z.ZodType<T>) {
    this.#path = join(repository.root, name);
    this.#copy = join(repository.stateDir, "ledgers", sha256(this.#path).slice(0, 16));
  }

  read(): T {
    return this.edited()?.after ?? this.#parse(readText(this.#copy) ?? "");
  }

  /** Undefined if nobody has edited it. A file that was cleaned away or cut short is no edit. */
  edited(): { before: T; after: T } | undefined {
    const [own, copy] = [
      readLimited(this.#path, FILE_LIMITS.ledger, this.name) ?? "",
      readText(this.#copy) ?? "",
    ];
    return copy.startsWith(own) ? undefined : { before: this.#parse(copy), after: this.#parse(own) };
  }

  /** The caller keeps other writers out. */
  write(content: object): void {
    const text = formatJson({ v: FORMAT_VERSION, ...content });
    // Git would show what a killed writer left beside the file.
    removeHalfWritten(dirname(this.#path), basename(this.#path));
    // In this order, a crash in between reads as an edit that changes nothing.
    for (const path of [this.#path, this.#copy]) writeAtomic(path, text);
  }

  /** Refuses `text` while the file can still be read, with room left for what the loop notes in it. */
  assertRoomFor(text: string): void {
    const size = sizeOf(this.#path) + countBytes(JSON.stringify(text)) + ROOM_FOR_NOTES;
    assertFits(`With this request, ${this.name}`, size, FILE_LIMITS.ledger);
  }

  #parse(text: string): T {
    return parseJson(text, this.schema, this.name, "Correct the file, then run the command again");
  }
}

export function queueFile({ repository, config }: Place): ListFile<Queue> {
  return new ListFile(repository, config.loop.queue, queueSchema);
}

export function questionsFile({ repository, config }: Place): ListFile<z.infer<typeof questionsSchema>> {
  return new ListFile(repository, config.loop.answer_queue, questionsSchema);
}

const ACTIVE_MARKER = "specs/_active.json";

export const USUAL_LEDGERS = ["specs/_queue.json", "specs/_answers.json", ACTIVE_MARKER];

/** The harness's own files in the checkout, which belong to no feature's change. */
export function ledgerPaths({ loop }: Config): string[] {
  return [
    ...new Set([...USUAL_LEDGERS, loop.queue, loop.answer_queue]),
  ];
}
