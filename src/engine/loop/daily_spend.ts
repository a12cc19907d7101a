// What the calls in a store's journals have cost in the last 24 hours.
import type { EntryOf } from "../../core/events.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

export class DailySpend {
  /** What each call that has not ended has cost so far. Its lines give totals, and a dollar counts from when it was spent. */
  readonly #running = new Map<string, number>();
  #payments: { call: string; at: number; dollars: number }[] = [];

  /** The entry is known to have been written between these times, whatever its writer's clock said. */
  add(
    { type, call, at, usage }: EntryOf<"call_used" | "call_ended">,
    earliest: number,
    latest: number,
  ): void {
    const before = this.#running.get(call) ?? 0;
    const cost = Math.max(before, usage?.cost_usd ?? 0);
    const when = Math.min(Math.max(Date.parse(at), earliest), latest);
    if (cost > before) this.#payments.push({ call, at: when, dollars: cost - before });
    if (type === "call_ended") this.#running.delete(call);
    else this.#running.set(call, cost);
  }

  total(now: number, except?: ReadonlySet<string>): number {
    this.#payments = this.#payments.filter(({ at }) => at > now - DAY_MS);
    return this.#payments.reduce((sum, { call, dollars }) => sum + (except?.has(call) ? 0 : dollars), 0);
  }

  /** When the total will be down to `dollars`, if nothing more is spent. */
  fallsTo(dollars: number, now: number): number {
    let [total, when] = [this.total(now), now];
    for (const { at, dollars: paid } of this.#payments.toSorted((a, b) => a.at - b.at)) {
      if (total <= dollars) break;
      [total, when] = [total - paid, at + DAY_MS];
    }
    return when;
  }
}
