// Does what `--land` or `--pr` asks for with committed features, beside the running work. The wish is in the
// journal, so whatever a run fails to do, or dies before doing, another does.
import { setTimeout as sleep } from "node:timers/promises";
import type { Event } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { LeaseLost } from "../../store/store.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { type Fault, faultOf } from "./fault.ts";
import { JournalTail } from "./journal_tail.ts";
import type { WatchOptions } from "./watcher.ts";

export interface FollowUp {
  /** What puts the wish on record, for a feature that has just been committed. */
  wish(facts: Facts): Event[];
  /** Acts on those of `ids` that wait for it. What is `refused` is no error, and may do better after the next commit. */
  carryOut(ids: string[]): Promise<{ refused?: Fault[]; faults?: Fault[] }>;
}

/** A try can cost a run of the checks. */
const LONGEST_PAUSE_MS = 30 * 60_000;

export class FollowUps implements Disposable {
  readonly #journals: JournalTail;
  /** By feature. Such a feature waits for the next retry, which only `watch` has. */
  readonly #faults = new Map<string | undefined, Fault & { isRefusal?: boolean }>();
  readonly #ended = new AbortController();
  #sweeps: Promise<void> = Promise.resolve();
  #waiting = 0;

  constructor(
    private readonly project: Project,
    private readonly followUp: FollowUp,
    private readonly options: WatchOptions & { watch?: boolean },
  ) {
    this.#journals = new JournalTail(project.store);
    this.#enqueue();
    if (options.watch) this.#keepTrying().catch(() => {});
  }

  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  async noteWish(feature: Feature): Promise<void> {
    await feature.update((facts) => this.followUp.wish(facts));
  }

  /** The loop has let go of a feature whose wish is noted. */
  start(id: string): void {
    this.#enqueue(() => [id, ...this.#setAside().filter((each) => this.#faults.get(each)?.isRefusal)]);
  }

  /** Waits for the last sweep, and returns what went wrong and has not been told. */
  async finish(): Promise<Fault[]> {
    await this.#sweeps;
    return this.options.watch ? [] : [...this.#faults.values()].filter(({ isRefusal }) => !isRefusal);
  }

  [Symbol.dispose](): void {
    this.#ended.abort();
    this.#journals[Symbol.dispose]();
  }

  /** Tries again what has failed, and takes up what a dead worker has left. */
  async #keepTrying(): Promise<never> {
    const shortest = this.project.config.store.lease * 1000 / 2;
    for (let pause = shortest; true; pause = this.#faults.size > 0 ? 2 * pause : shortest) {
      await sleep(Math.min(pause, LONGEST_PAUSE_MS), undefined, { signal: this.#ended.signal });
      await this.#enqueue(() => this.#setAside());
    }
  }

  #setAside(): string[] {
    return this.#faults.keys().filter((id) => id !== undefined).toArray();
  }

  #enqueue(again = (): string[] => []): Promise<void> {
    this.#waiting++;
    return this.#sweeps = this.#sweeps.then(() => this.#sweep(again())).finally(() => this.#waiting--);
  }

  /** Over the features that have changed and are not set aside, and those to try `again`. */
  async #sweep(again: string[]): Promise<void> {
    const { signal, watch, onFault, onNotice } = this.options;
    const told = [...this.#faults.values()].map(({ message }) => message);
    const fail = (fault: Fault, isRefusal?: true): void => {
      this.#faults.set(fault.feature, isRefusal ? { ...fault, isRefusal } : fault);
      if (watch && !told.includes(fault.message)) onFault?.(fault);
    };
    if (signal?.aborted) return;
    const ids = new Set(again);
    for (const id of [...ids, undefined]) this.#faults.delete(id);
    try {
      for await (const id of this.#journals.changed()) {
        if (!this.#faults.has(id)) ids.add(id);
      }
      const { refused = [], faults = [] } = await this.followUp.carryOut([...ids]);
      for (const refusal of refused) fail(refusal, true);
      for (const fault of faults) fail(fault);
    } catch (error) {
      for (const id of ids) this.#journals.touch(id);
      if (error instanceof LeaseLost) onNotice?.(error.message);
      else if (!signal?.aborted) fail(faultOf(error));
    }
  }
}
