// Connections to PostgreSQL. A server that has answered once is waited for, however long it is away.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { HarnessError, messageOf } from "../../core/error.ts";
import { expandHome } from "../../exec/places.ts";
import { exists } from "../../exec/system/files.ts";

export interface Queryable {
  query<Row extends object>(sql: string, values?: unknown[]): Promise<Row[]>;
}

export interface DatabaseOptions {
  /** What errors call the URL, since they never show it. */
  source: string;
  /** Hears when the connection is lost, and when it is back. */
  onNotice?(message: string): void;
}

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const FIRST_CONTACT_MS = 3000;
const RETRY_MS = 250;
const HEALTH_CHECK_MS = 15_000;
const SETTINGS: pg.PoolConfig = {
  application_name: "agent-harness",
  max: 3,
  allowExitOnIdle: true,
  connectionTimeoutMillis: FIRST_CONTACT_MS,
  // A connection that the network has dropped never says so.
  query_timeout: 30_000,
};
/** A stopped process would otherwise hold its locks for as long as it is stopped. */
const BEGIN = "begin; set local idle_in_transaction_session_timeout = '5s'";

export class Database implements Queryable, AsyncDisposable {
  readonly #pool: pg.Pool;
  /** Until then, a server that cannot be reached may be one that is restarting. */
  #patientUntil = performance.now() + FIRST_CONTACT_MS;
  #isAway = false;

  private constructor(private readonly url: string, private readonly options: DatabaseOptions) {
    this.#pool = new pg.Pool({ ...SETTINGS, connectionString: url });
    // Whoever next uses a broken connection hears of it.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  static async connect(address: string, options: DatabaseOptions): Promise<Database> {
    const [first, fallback] = urlsToTry(address, options.source);
    const connect = async (url: string): Promise<Database> => {
      await using undo = new AsyncDisposableStack();
      const database = undo.use(new Database(url, options));
      await database.query("select");
      database.#patientUntil = Infinity;
      undo.move();
      return database;
    };
    return await connect(first).catch((error: unknown) => {
      if (fallback && /\bSSL\b|encryption/.test(messageOf(error))) return connect(fallback);
      throw error;
    });
  }

  /** It may run twice, if the answer to the first try is lost. */
  async query<Row extends object>(sql: string, values?: unknown[]): Promise<Row[]> {
    return (await this.executeSql(sql, values)).rows as Row[];
  }

  /** `query`, as pg-boss calls it. */
  executeSql(sql: string, values?: unknown[]): Promise<{ rows: object[] }> {
    return this.#patiently(() => this.#pool.query(sql, values));
  }

  /** Starts `work` over if the connection is lost, which may be just after it has committed. */
  transaction<T>(work: (transaction: Queryable) => Promise<T>): Promise<T> {
    return this.#patiently(async () => {
      const client = await this.#pool.connect();
      let isOpen = true;
      try {
        await client.query(BEGIN);
        const result = await work({ query: async (sql, values) => (await client.query(sql, values)).rows });
        await client.query("commit");
        isOpen = false;
        return result;
      } finally {
        client.release(isOpen);
      }
    });
  }

  /** Hears each notification. With no payload, it has connected anew and may have missed some. */
  listen(channel: string, listener: (payload?: string) => void): Disposable {
    const stop = new AbortController();
    const connection = async (): Promise<void> => {
      const client = new pg.Client({ ...SETTINGS, connectionString: this.url });
      const broken = new AbortController();
      client.on("error", () => broken.abort()).on("notification", ({ payload }) => listener(payload));
      const signal = AbortSignal.any([stop.signal, broken.signal]);
      try {
        await client.connect();
        await client.query(`listen ${client.escapeIdentifier(channel)}`);
        if (!signal.aborted) listener();
        while (true) await client.query(await sleep(HEALTH_CHECK_MS, "select", { signal }));
      } finally {
        client.end().catch(() => {});
      }
    };
    void (async () => {
      while (!stop.signal.aborted) await connection().catch(() => sleep(stop.signal.aborted ? 0 : RETRY_MS));
    })();
    return { [Symbol.dispose]: () => stop.abort() };
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#patientUntil = 0;
    return this.#pool.end();
  }

  async #patiently<T>(attempt: () => Promise<T>): Promise<T> {
    const { source, onNotice } = this.options;
    for (let tries = 1; true; tries++) {
      try {
        const result = await attempt();
        if (this.#isAway) onNotice?.("The team's database is back");
        this.#isAway = false;
        return result;
      } catch (error) {
        if (error instanceof HarnessError) throw error;
        const reason = messageOf(error) || codeOf(error);
        // A process that was asleep has had no real first try.
        if (!isOutage(error) || tries > 1 && performance.now() > this.#patientUntil) {
          const failure = new HarnessError("operational", `Cannot use the database at ${source}: ${reason}`, {
            hint: /certificate/i.test(reason)
              ? `Name the server as its certificate does, and add sslrootcert=<its authority's file> to ${source}`
              : `Check ${source}, and that its user may create a schema in that database`,
          });
          // pg-boss tells errors apart by their code.
          throw Object.assign(failure, { code: codeOf(error) });
        }
        if (this.#patientUntil === Infinity && !this.#isAway) {
          this.#isAway = true;
          onNotice?.(`Waiting for the team's database: ${reason}`);
        }
        await sleep(RETRY_MS);
      }
    }
  }
}

/** `sslmode` means what it does to libpq. The driver has no modes that fall back, so those are two URLs. */
function urlsToTry(address: string, source: string): [first: string, fallback?: string] {
  const url = URL.parse(address.trim());
  const setting = (name: string): string | undefined =>
    url?.searchParams.get(name) ?? Deno.env.get(`PG${name.toUpperCase()}`);
  const usual = expandHome("~/.postgresql/root.crt");
  const trusted = setting("sslrootcert") ?? (exists(usual) ? usual : undefined);
  const implied = trusted === "system"
    ? "verify-full"
    : url?.searchParams.get("ssl") === "true"
    ? "require"
    : "prefer";
  const mode = setting("sslmode") ?? implied;
  if (!url || !/^postgres(ql)?:$/.test(url.protocol) || !SSL_MODES.includes(mode)) {
    throw new HarnessError("usage", `${source} is not a PostgreSQL URL`, {
      hint: `Write it as postgres://user:password@host/database?sslmode=MODE, with one of ${
        SSL_MODES.join(", ")
      }. Percent-encode any / ? or # in the password`,
    });
  }
  for (const name of ["ssl", "sslrootcert"]) url.searchParams.delete(name);
  if (trusted && trusted !== "system") url.searchParams.set("sslrootcert", trusted);
  url.searchParams.set("uselibpqcompat", "true");
  const withMode = (sslmode: string): string => (url.searchParams.set("sslmode", sslmode), url.href);
  if (mode === "allow") return [withMode("disable"), withMode("prefer")];
  return [withMode(mode), mode === "prefer" ? withMode("disable") : undefined];
}

/** Whether the same request may well succeed later. */
function isOutage(error: unknown): boolean {
  // Connection failures, deadlocks, too many clients, a shutdown, a session that timed out, and a standby.
  return error instanceof pg.DatabaseError
    ? /^(08|40|53300|57P0[1-35]|25P03|25006)/.test(codeOf(error))
    : /^E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTCONN|NOTFOUND|AI_AGAIN)/.test(codeOf(error)) ||
      /Connection terminated|timeout|not queryable/i.test(messageOf(error));
}

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
