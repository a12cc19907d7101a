// The entries that any process adds to the features' journals, each read once.
import { type Entry, entrySchema } from "../../core/events.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import type { Store } from "../../store/store.ts";
import { jsonIn } from "../../core/documents/json_file.ts";

export class JournalTail implements Disposable {
  readonly #positions = new Map<string, number>();
  readonly #changed = new Set<string>();
  readonly #watch: Disposable;
  #isAllChanged = true;

  /** `onQueue` hears of what may have changed the queue. */
  constructor(private readonly store: Store, onQueue?: () => void) {
    this.#watch = store.watch((journal) => {
      this.touch(journal);
      if (journal === undefined || !isFeatureId(journal)) onQueue?.();
    });
  }

  /** Has the next `read` look at this journal, or at all, without waiting for the store to tell of a change. */
  touch(journal?: string): void {
    if (journal === undefined) this.#isAllChanged = true;
    else this.#changed.add(journal);
  }

  /** The features whose journals have changed since they were last passed on. At first, that is all. */
  async *changed(): AsyncGenerator<string> {
    if (this.#isAllChanged) {
      for (const journal of await this.store.list()) this.#changed.add(journal);
      this.#isAllChanged = false;
    }
    for (const journal of [...this.#changed]) {
      this.#changed.delete(journal);
      if (isFeatureId(journal)) yield journal;
    }
  }

  /** What is new in those. */
  async *read(): AsyncGenerator<[feature: string, entry: Entry]> {
    for await (const journal of this.changed()) {
      const position = this.#positions.get(journal) ?? 0;
      const lines = await this.store.read(journal, position).catch((error: unknown) => {
        this.touch(journal);
        throw error;
      });
      this.#positions.set(journal, position + lines.length);
      for (const entry of lines.flatMap(entryIn)) yield [journal, entry];
    }
  }

  [Symbol.dispose](): void {
    this.#watch[Symbol.dispose]();
  }
}

/** A damaged journal is reported when its feature is taken. */
function entryIn(line: string): Entry | [] {
  return entrySchema.safeParse(jsonIn(line)).data ?? [];
}
