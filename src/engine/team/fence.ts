// A ref on the remote that shuts out whoever held a lease before. Every push moves it from where its sender
// last saw it, and a new holder moves it first, so the remote refuses a holder that has slept.
import type { Snapshots } from "../../exec/git/snapshots.ts";
import type { RefUpdate, Remote } from "./remote.ts";

export class Fence {
  /** As last seen. Empty if the remote has no such ref. */
  #tip: string | undefined;

  constructor(
    readonly ref: string,
    private readonly remote: Remote,
    private readonly assertHeld: () => Promise<void>,
  ) {}

  async fetch(): Promise<string> {
    return this.#tip = await this.remote.fetch(this.ref) ?? "";
  }

  /** Moves the ref to what `next` makes of its tip, and in the same push makes the `others`. */
  async move(
    next: (tip: string) => Promise<string>,
    others: RefUpdate[] = [],
    objects?: Snapshots,
  ): Promise<void> {
    // In this order: whoever takes the lease after the check also moves the ref from this tip.
    const from = this.#tip ?? await this.fetch();
    this.#tip = undefined;
    await this.assertHeld();
    const to = await next(from);
    const updates = [...from || to ? [{ ref: this.ref, from, to }] : [], ...others];
    if (updates.length > 0) await this.remote.push(updates, objects);
    this.#tip = to;
  }
}
