// What a team's other workers spend while one run lasts. It reads no clock.
import type { Entry } from "../../core/events.ts";
import type { Store } from "../../store/store.ts";
import { JournalTail } from "./journal_tail.ts";

export class TeamSpend implements Disposable {
  readonly #tail: JournalTail;
  readonly #ownCalls = new Set<string>();
  readonly #costs = new Map<string, number>();
  #atStart: number | undefined;

  constructor(store: Store) {
    this.#tail = new JournalTail(store);
  }

  /** Reads what is new, and returns the dollars of others since it was first called. */
  async catchUp(): Promise<number> {
    for await (const [, entry] of this.#tail.read()) {
      if (entry.type !== "call_used" && entry.type !== "call_ended" || this.#ownCalls.has(entry.call)) {
        continue;
      }
      this.#costs.set(entry.call, Math.max(entry.usage?.cost_usd ?? 0, this.#costs.get(entry.call) ?? 0));
    }
    const total = this.#costs.values().reduce((sum, cost) => sum + cost, 0);
    return total - (this.#atStart ??= total);
  }

  /** An entry that the run has written. */
  hear(entry: Entry): void {
    if (entry.type === "call_started") this.#ownCalls.add(entry.call);
  }

  [Symbol.dispose](): void {
    this.#tail[Symbol.dispose]();
  }
}
