// A repository's pending features as pg-boss jobs. A job says whose turn it is; the lease says who may write.
import { type Clock, type Db, PgBoss, systemClock } from "pg-boss";
import type { Queryable } from "./database.ts";
import { BEATS_PER_LEASE, repeat } from "./heartbeat.ts";
import type { Scope } from "./postgres_store.ts";

/** It goes back to the queue when it is disposed of, or when its worker falls silent, unless it is `done`. */
export interface Job extends AsyncDisposable {
  feature: string;
  done: boolean;
}

/** A feature's place in the queue, from 0. */
export type Places = ReadonlyMap<string, number>;

const DAY = 24 * 3600;
/** The heartbeat finds a dead worker, so the other limits are the widest that pg-boss takes. */
const QUEUE = {
  policy: "stately",
  expireInSeconds: 14 * DAY,
  retentionSeconds: 365 * DAY,
  retryLimit: 2 ** 31 - 1,
};

/** Its timers must not keep a finished command alive. */
const CLOCK: Clock = {
  ...systemClock,
  setTimeout: (tick, ms) => inBackground(setTimeout(tick, ms)),
  setInterval: (tick, ms) => inBackground(setInterval(tick, ms)),
};

export class Jobs {
  #supervisedAt = -Infinity;

  private constructor(
    private readonly boss: PgBoss,
    private readonly queue: string,
    private readonly leaseSeconds: number,
  ) {}

  static async open({ database, repository }: Scope, leaseSeconds: number): Promise<Jobs> {
    const boss = new PgBoss({
      db: { executeSql: (sql, values) => database.executeSql(sql, values) },
      schema: "agent_harness_jobs",
      clock: CLOCK,
      supervise: false,
      monitorIntervalSeconds: 1,
      schedule: false,
      registerInstance: false,
      openTelemetry: { enabled: false },
    });
    // What fails in its background is tried again, and what matters fails a call as well.
    await boss.on("error", () => {}).start();
    await boss.createQueue(repository, QUEUE);
    return new Jobs(boss, repository, leaseSeconds);
  }

  async add(places: Places, transaction: Queryable): Promise<void> {
    if (places.size === 0) return;
    const heartbeatSeconds = Math.ceil(this.leaseSeconds);
    const jobs = [...places].map(([feature, place]) => (
      { data: { feature }, singletonKey: feature, priority: -place, heartbeatSeconds }
    ));
    await this.boss.insert(this.queue, jobs, { db: within(transaction) });
  }

  async move(places: Places, transaction: Queryable): Promise<void> {
    for (const [singletonKey, place] of places) {
      const options = { singletonKey, priority: -place, match: "all", db: within(transaction) } as const;
      await this.boss.update(this.queue, undefined, options);
    }
  }

  async next(): Promise<Job | undefined> {
    const { boss, queue } = this;
    // Only a worker with room has any use for the jobs of the dead.
    if (performance.now() - this.#supervisedAt > 1000) {
      this.#supervisedAt = performance.now();
      await boss.supervise(queue, { reindex: false });
    }
    const [fetched] = await boss.fetch<{ feature: string }>(queue);
    if (!fetched) return undefined;
    const attempt = { id: fetched.id, retryCount: fetched.retryCount };
    const seconds = Math.min(this.leaseSeconds, fetched.heartbeatSeconds ?? Infinity);
    const heartbeat = repeat(() => boss.touch(queue, attempt), seconds * 1000 / BEATS_PER_LEASE);
    const job: Job = {
      feature: fetched.data.feature,
      done: false,
      async [Symbol.asyncDispose]() {
        await heartbeat[Symbol.asyncDispose]();
        await (job.done ? boss.deleteJob(queue, attempt) : boss.fail(queue, attempt));
      },
    };
    return job;
  }
}

function within(transaction: Queryable): Db {
  return { executeSql: async (sql, values) => ({ rows: await transaction.query(sql, values) }) };
}

function inBackground(timer: ReturnType<typeof setTimeout>): typeof timer {
  Deno.unrefTimer(timer);
  return timer;
}
