// A journal as text: one JSON entry a line.
import { HarnessError, messageOf } from "../error.ts";
import { type Entry, entrySchema, EVENT_TYPES, FORMAT_VERSION } from "../events.ts";

export const JOURNAL_FILE = "journal.jsonl";

/** An entry of a type that a later release has added is skipped. `name` and `position` say where a bad line is. */
export function parseJournal(lines: readonly string[], name: string, position = 0): Entry[] {
  // Compiling a schema pays off only over many lines.
  const jitless = lines.length < 1000;
  return lines.flatMap((line, index) => {
    try {
      const value = line.trim() ? JSON.parse(line) : undefined;
      const isLater = value?.v === FORMAT_VERSION && typeof value.type === "string" &&
        !EVENT_TYPES.has(value.type);
      return value === undefined || isLater ? [] : [entrySchema.parse(value, { jitless })];
    } catch (cause) {
      const reason = cause instanceof SyntaxError ? messageOf(cause) : "This version does not know the entry";
      throw new HarnessError("operational", `${name}:${position + index + 1}: ${reason}`, {
        cause,
        hint: "Upgrade agent-harness; or if the line is damaged, delete it",
      });
    }
  });
}

export function formatJournal(entries: readonly object[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

export function stamp<Event extends object>(events: readonly Event[]): (Event & Pick<Entry, "v" | "at">)[] {
  const at = new Date().toISOString();
  return events.map((event) => ({ v: FORMAT_VERSION, at, ...event }));
}
