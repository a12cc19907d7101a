// The limits that all calls of one run share: the provider's usage limit, and `--max-cost`.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../core/config.ts";
import { HarnessError } from "../core/error.ts";

/** An error that ends the whole run, since every other feature would meet it too. */
export class Halt extends HarnessError {}

const LONGEST_BACKOFF_SECONDS = 900;

/** One limit pauses every call to that provider. */
export class UsageLimits {
  readonly #waits = new Map<string, { until: number; since: number; strikes: number }>();

  /** Starts or extends the wait, and returns its end. Throws once it would outlast `loop.max_wait`. */
  hit(provider: string, limit: { reason: string; resetAt?: number }, { loop }: Config): Date {
    const now = Date.now();
    const wait = this.#waits.get(provider) ?? { until: 0, since: now, strikes: 0 };
    this.#waits.set(provider, wait);
    // Calls that ran side by side report the same limit, and count once.
    if (wait.until <= now) {
      wait.until = now + Math.min(loop.backoff * 2 ** wait.strikes++, LONGEST_BACKOFF_SECONDS) * 1000;
    }
    if (limit.resetAt && limit.resetAt > now) wait.until = limit.resetAt;
    const until = new Date(wait.until);
    if (wait.until - wait.since <= loop.max_wait * 1000) return until;
    throw new Halt("operational", `${provider} is limited for longer than loop.max_wait: ${limit.reason}`, {
      hint: `Run agent-harness loop again after ${until.toISOString()}`,
    });
  }

  lifted(provider: string): void {
    if ((this.#waits.get(provider)?.until ?? 0) <= Date.now()) this.#waits.delete(provider);
  }

  isWaiting(provider: string): boolean {
    return (this.#waits.get(provider)?.until ?? 0) > Date.now();
  }

  async wait(provider: string, signal: AbortSignal): Promise<void> {
    // Short naps, since timers stand still while a laptop sleeps and the clock does not.
    while (this.isWaiting(provider)) {
      await sleep(Math.min((this.#waits.get(provider)?.until ?? 0) - Date.now(), 10_000), undefined, {
        signal,
      });
    }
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
