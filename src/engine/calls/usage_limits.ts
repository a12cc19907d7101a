// Waits out the usage limits of providers.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config.ts";
import type { SharedLimits } from "../team/shared_limits.ts";
import { Halt } from "./halt.ts";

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

  /** Tells a team's other workers of the wait. They try for themselves before long, since a limit can be raised. */
  async share(provider: string, team: SharedLimits): Promise<void> {
    const reason = this.#waits.get(provider)?.reason ?? "";
    const seconds = Math.min(this.#timeLeft(provider) / 1000, LONGEST_BACKOFF_SECONDS);
    await team.put(provider, { seconds, reason });
  }

  /** Takes on the waits that they have met. */
  async learn(providers: string[], team: SharedLimits): Promise<void> {
    for (const provider of providers) {
      const limit = await team.get(provider);
      if (!limit || limit.seconds * 1000 <= this.#timeLeft(provider)) continue;
      const [now, { reason, seconds }] = [Date.now(), limit];
      this.#waits.set(provider, {
        since: now,
        strikes: 1,
        ...this.#waits.get(provider),
        until: now + seconds * 1000,
        reason,
      });
    }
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
