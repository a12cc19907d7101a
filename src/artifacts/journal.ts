// A feature's journal: one JSON entry a line, only ever appended to. Callers hold the feature's lock.
import { dirname } from "node:path";
import { HarnessError, messageOf } from "../core/error.ts";
import { type Entry, entrySchema, type Event, FORMAT_VERSION } from "../core/events.ts";
import { sizeOf, unlessMissing } from "../system/files.ts";

export const JOURNAL_FILE = "journal.jsonl";
const NEWLINE = 0x0a;

export class Journal {
  #offset = 0;
  #lines = 0;

  constructor(readonly path: string) {}

  /** The entries added since the last call. A last line that a crash cut short is not yet an entry. */
  readNew(): Entry[] {
    const size = sizeOf(this.path);
    if (size === this.#offset) return [];
    if (size < this.#offset) {
      // To append at the old end would fill the gap with zeros.
      throw new HarnessError("operational", `${this.path} was cut short while it was in use`, {
        hint: "Run the command again, which goes on from the entries that are left",
      });
    }
    using file = Deno.openSync(this.path);
    file.seekSync(this.#offset, Deno.SeekMode.Start);
    const bytes = new Uint8Array(size - this.#offset);
    for (let filled = 0; filled < bytes.length;) filled += file.readSync(bytes.subarray(filled)) ?? Infinity;
    const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
    const text = new TextDecoder().decode(whole);
    const entries = parseJournal(text, this.path, this.#lines);
    this.#offset += whole.length;
    this.#lines += text.split("\n").length - 1;
    return entries;
  }

  /** Writes after the last entry that `readNew` returned, and so over any torn line. */
  append(events: readonly Event[]): void {
    const text = formatJournal(stamp(events));
    Deno.mkdirSync(dirname(this.path), { recursive: true });
    unlessMissing(() => Deno.truncateSync(this.path, this.#offset));
    Deno.writeTextFileSync(this.path, text, { append: true });
  }
}

/** `name` and the number of lines before `text` go into the error for a line that cannot be read. */
export function parseJournal(text: string, name: string, linesBefore = 0): Entry[] {
  return text.split("\n").flatMap((line, index) => {
    try {
      return line.trim() ? [entrySchema.parse(JSON.parse(line))] : [];
    } catch (cause) {
      const reason = cause instanceof SyntaxError ? messageOf(cause) : "This version does not know the entry";
      throw new HarnessError("operational", `${name}:${linesBefore + index + 1}: ${reason}`, {
        cause,
        hint: "Upgrade agent-harness; or if the line is damaged, delete it",
      });
    }
  });
}

export function formatJournal(entries: readonly Entry[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

export function stamp(events: readonly Event[]): Entry[] {
  const at = new Date().toISOString();
  return events.map((event) => ({ v: FORMAT_VERSION, at, ...event }));
}
