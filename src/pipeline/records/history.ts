// A feature's journal for those who only look, wherever it is kept.
import { join } from "node:path";
import { Journal, JOURNAL_FILE } from "../../artifacts/journal.ts";
import type { Entry } from "../../core/events.ts";
import type { Feature } from "../feature.ts";

export class History {
  readonly #entries: Entry[] = [];
  readonly #journal: Journal;

  /** A feature that was committed in another clone is known by the journal in its chain. */
  constructor(feature: Feature) {
    this.#journal = new Journal(feature.exists ? feature.journalPath : join(feature.folder, JOURNAL_FILE));
  }

  /** Every entry so far, less a call's signs of life, of which there is no end. */
  read(): readonly Entry[] {
    for (const entry of this.#journal.readNew()) {
      if (entry.type !== "tool_called" && entry.type !== "call_used") this.#entries.push(entry);
    }
    return this.#entries;
  }
}
