// The limits that all calls of one run share: the provider's usage limit, and `--max-cost`.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../core/config.ts";
import { HarnessError } from "../core/error.ts";

/** An error that ends the whole run, since every other feature would meet it too. */
export class Halt extends HarnessError {}

const LONGEST_BACKOFF_SECONDS = 900;

interface Wait {
  until: number;
  since: number;
  strikes: number;
  reason: string;
}

/** One limit pauses every call to that provider. */
export class UsageLimits {
  readonly #waits = new Map<string, Wait>();

  /** Starts or extends the wait. */
  hit(provider: string, { reason, resetAt }: { reason: string; resetAt?: number }, { loop }: Config): void {
    const now = Date.now();
    const wait = { until: 0, since: now, strikes: 0, ...this.#waits.get(provider), reason };
    this.#waits.set(provider, wait);
    // Calls that ran side by side report the same limit, and count once.
    if (wait.until <= now) {
      wait.until = now + Math.min(loop.backoff * 2 ** wait.strikes++, LONGEST_BACKOFF_SECONDS) * 1000;
    }
    if (resetAt && resetAt > now) wait.until = resetAt;
  }

  /** The wait for the first of these limited providers. Throws if each would outlast `loop.max_wait`. */
  outlook(providers: string[], { loop }: Config): { until: string; reason: string } {
    const waits = providers.flatMap((provider) => this.#waits.get(provider) ?? []);
    const { until: time, reason } = waits.reduce((first, wait) => wait.until < first.until ? wait : first);
    const until = new Date(time).toISOString();
    if (waits.some((wait) => wait.until - wait.since <= loop.max_wait * 1000)) return { until, reason };
    const subject = `${providers.join(" and ")} ${providers.length > 1 ? "are" : "is"}`;
    throw new Halt("operational", `${subject} limited for longer than loop.max_wait: ${reason}`, {
      hint: `Run agent-harness loop again after ${until}`,
    });
  }

  lifted(provider: string): void {
    if (!this.isWaiting(provider)) this.#waits.delete(provider);
  }

  isWaiting(provider: string): boolean {
    return this.#timeLeft(provider) > 0;
  }

  /** Waits until one of these providers may be tried again. */
  async wait(providers: string[], signal: AbortSignal): Promise<void> {
    // Short naps, since timers stand still while a laptop sleeps and the clock does not.
    while (providers.every((provider) => this.isWaiting(provider))) {
      const nap = Math.min(...providers.map((provider) => this.#timeLeft(provider)), 10_000);
      await sleep(nap, undefined, { signal });
    }
  }

  #timeLeft(provider: string): number {
    return Math.max(0, (this.#waits.get(provider)?.until ?? 0) - Date.now());
  }
}

export interface Share {
  dollars: number;
  /** `exhausted` says that the call was stopped for want of money. */
  settle(cost: number, exhausted: boolean): void;
}

/** The dollars of one run. Each call gets a share that it is stopped at, so calls side by side stay within it. */
export class Purse {
  #spent = 0;
  #exhausted = false;
  readonly #shares = new Set<Share>();

  constructor(private readonly limit: number, private readonly parallel: number) {}

  get isEmpty(): boolean {
    return this.#exhausted || this.#spent >= this.limit;
  }

  take(): Share {
    const promised = [...this.#shares].reduce((sum, { dollars }) => sum + dollars, 0);
    const left = this.limit === Infinity ? Infinity : this.limit - this.#spent - promised;
    const share: Share = {
      dollars: Math.max(0, left) / Math.max(1, this.parallel - this.#shares.size),
      settle: (cost, exhausted) => {
        this.#shares.delete(share);
        this.#spent += cost;
        this.#exhausted ||= exhausted;
      },
    };
    this.#shares.add(share);
    return share;
  }
}
