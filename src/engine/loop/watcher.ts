// `loop --watch`: says when there is work for another round of the loop, and keeps what must outlast a round.
import { join } from "node:path";
import { formatCost } from "../../core/budget.ts";
import { HarnessError, messageOf } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import { exists, stampOf } from "../../exec/system/files.ts";
import { Setbacks } from "../../exec/system/setbacks.ts";
import { CONFIG_FILE } from "../../tools/project/config.ts";
import { type Project, refreshConfig } from "../feature/project.ts";
import { readQueue } from "../feature/queue.ts";
import { DailySpend } from "./daily_spend.ts";
import type { Fault } from "./fault.ts";
import { JournalTail } from "./journal_tail.ts";

export interface WatchOptions {
  maxCostUsd?: number;
  /** Ends the running agents and checks. Their features stay pending. */
  signal?: AbortSignal;
  onNotice?(message: string): void;
  /** Under `watch`, hears each error as it comes. */
  onFault?(fault: Fault): void;
}

/** No store tells of an edited file. Every wait is a row of these naps, since timers stand still while a laptop sleeps. */
const NAP_MS = 1000;
/** Nor does it tell of a lease that has ended with its holder. */
const LONGEST_LOOK_MS = 15_000;
const RETRY_MS = { first: 60_000, longest: 30 * 60_000 };
/** Work goes on once this much of the limit is free. A call on the last cents would only be cut short. */
const WORTH_RESUMING = 0.1;
const ALL_FEATURES = "";

const DECISIONS: ReadonlySet<Entry["type"]> = new Set([
  "opened",
  "approved",
  "rejected",
  "resumed",
  "revised",
  "reopened",
  "amended",
  "dismissed",
  "landing_wanted",
]);

export class Watcher implements Disposable {
  /** Whether the programs' versions have passed once. They are too slow to ask for in each round. */
  isMachineSound = false;
  readonly #tail: JournalTail;
  readonly #spend = new DailySpend();
  /** The calls of this round, which its own budget counts. */
  readonly #ownCalls = new Set<string>();
  /** By feature, what is left alone until a time, a person's decision or a new config. */
  readonly #setbacks = new Setbacks(RETRY_MS.longest);
  #configStamp = "";
  #pending = "";
  #readAt = 0;
  #newsAt = 0;
  #roundAt = 0;
  #isSpent = false;
  #trouble: string | undefined;
  #wake = (): void => {};

  constructor(private readonly project: Project, private readonly options: WatchOptions) {
    this.#tail = new JournalTail(project.store, () => this.#wake());
    options.signal?.addEventListener("abort", () => this.#wake());
  }

  /** Waits until a round could get something done. False once the loop is to stop. */
  async nextRound(): Promise<boolean> {
    this.#ownCalls.clear();
    while (!this.options.signal?.aborted) {
      const { root } = this.project.repository;
      if (!exists(root)) throw new HarnessError("operational", `${root} has been moved or deleted`);
      const woken = Promise.withResolvers<void>();
      this.#wake = woken.resolve;
      if (await this.#hasWork().catch((error: unknown) => this.#warn(error))) {
        this.#roundAt = Date.now();
        return true;
      }
      const timer = setTimeout(woken.resolve, NAP_MS);
      await woken.promise;
      clearTimeout(timer);
    }
    return false;
  }

  /** Reads what is new, and returns what the last 24 hours have cost outside this round. */
  async catchUp(): Promise<number> {
    this.#readConfig();
    const began = Date.now();
    for await (const [id, entry] of this.#tail.read()) {
      if (entry.type === "call_used" || entry.type === "call_ended") {
        this.#spend.add(entry, this.#readAt, Date.now());
      }
      if (entry.type !== "call_used" && entry.type !== "tool_called") this.#newsAt = Date.now();
      if (DECISIONS.has(entry.type) && !(entry.type === "approved" && entry.auto)) {
        for (const held of [id, ALL_FEATURES]) this.#setbacks.delete(held);
      }
      if (entry.type === "committed") this.#setbacks.delete(id);
    }
    this.#readAt = began;
    return this.#spend.total(Date.now(), this.#ownCalls);
  }

  /** An entry that the round has written. */
  hear(entry: Entry, id: string): void {
    if (entry.type === "call_started") this.#ownCalls.add(entry.call);
    this.#tail.touch(id);
  }

  setBack(fault: Fault): void {
    const { feature = ALL_FEATURES, message } = fault;
    if (this.#setbacks.add(feature, message, RETRY_MS.first).isNews) this.options.onFault?.(fault);
  }

  isSetBack(id: string): boolean {
    return this.#setbacks.holds(id);
  }

  /** The round ended for want of money. */
  async runOut(): Promise<void> {
    await this.catchUp();
    this.#isSpent = true;
    const resumesAt = this.#resumesAt();
    if (resumesAt <= Date.now()) return;
    this.options.onFault?.({
      message: `The last 24 hours have cost ${formatCost(this.#spend.total(Date.now()))}, and --max-cost is ${
        formatCost(this.options.maxCostUsd ?? 0)
      }. Work goes on at ${new Date(resumesAt).toISOString()}`,
      hint: "To go on now, start the loop again with a higher --max-cost",
    });
  }

  [Symbol.dispose](): void {
    this.#tail[Symbol.dispose]();
  }

  async #hasWork(): Promise<boolean> {
    await this.catchUp();
    const { paused, features } = await readQueue(this.project);
    const ids = features.filter(({ id, status }) => !paused && status === "pending" && !this.isSetBack(id))
      .map(({ id }) => id);
    const now = Date.now();
    if (String(ids) !== this.#pending) [this.#pending, this.#newsAt] = [String(ids), now];
    this.#trouble = undefined;
    this.#isSpent &&= this.#resumesAt() > Date.now();
    if (ids.length === 0 || this.#isSpent || this.isSetBack(ALL_FEATURES)) return false;
    // What the last round left pending is another's, or waits. It is looked at less often the longer all is quiet.
    const quiet = this.#roundAt - this.#newsAt;
    const longest = Math.min(LONGEST_LOOK_MS, this.project.config.store.lease * 1000 / 4);
    return quiet < 0 || now - this.#roundAt > Math.min(Math.max(quiet, NAP_MS / 2), longest);
  }

  #resumesAt(): number {
    return this.#spend.fallsTo((this.options.maxCostUsd ?? Infinity) * (1 - WORTH_RESUMING), Date.now());
  }

  /** A file that someone is half-way through editing leaves the last whole one in force. */
  #readConfig(): void {
    const stamp = stampOf(join(this.project.repository.root, CONFIG_FILE));
    if (stamp === this.#configStamp) return;
    this.#configStamp = stamp;
    try {
      refreshConfig(this.project);
      this.#setbacks.clear();
      this.isMachineSound = false;
    } catch (error) {
      this.#warn(error);
    }
  }

  #warn(error: unknown): void {
    if (messageOf(error) !== this.#trouble) this.options.onNotice?.(messageOf(error));
    this.#trouble = messageOf(error);
  }
}
