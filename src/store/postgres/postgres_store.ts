// The store in PostgreSQL, for several machines. Only the server's clock is ever read.
import { Buffer } from "node:buffer";
import { sha256 } from "../../core/documents/signature.ts";
import { type Lease, LeaseLost, type Store } from "../store.ts";
import type { Database, Queryable } from "./database.ts";
import { BEATS_PER_LEASE, repeat } from "./heartbeat.ts";

/** One repository's part of a database. */
export interface Scope {
  database: Database;
  repository: string;
}

export interface Holder {
  holder: string;
  /** The ends of its live logs, by name. */
  output: Record<string, string>;
}

export interface StoreOptions {
  /** How others see this process. */
  holder: string;
  /** How long a lease outlasts its last renewal. */
  leaseSeconds: number;
  /** For so long after the server has started, a lease that has run out is left to its holder. */
  graceSeconds?: number;
}

/** A busy team writes often, and each call of a listener sets off a round of reads. */
const GATHER_MS = 100;

/** Lines have no gaps, so whoever gets the first position has the rest. Nobody takes the leases meanwhile. */
const APPEND = `
  with fence as (
    select count(*) = cardinality($6::uuid[]) as held
    from (select from agent_harness.leases where repository = $1 and token = any($6) for share) as own),
  first as (
    insert into agent_harness.lines select $1, $2, $3, ($4::text[])[1], $5 from fence
    where held and ($3 = 0 or exists (
      select from agent_harness.lines where repository = $1 and journal = $2 and position = $3 - 1))
    on conflict do nothing returning 1),
  rest as (
    insert into agent_harness.lines select $1, $2, $3 + n, line, $5
    from first, unnest(($4::text[])[2:]) with ordinality as given (line, n))
  select held, (select pg_notify($1, $2) from first) is not null as added from fence`;

export class PostgresStore implements Store {
  #held = new Map<string, { token: string; lost: AbortController }>();
  /** The leases that an append needs, besides its journal's. */
  #under: string[] = [];
  readonly #listeners = new Set<(journal?: string) => void>();
  #listening: Disposable | undefined;

  /** Nothing connects until `open` is called, which is on each use. */
  constructor(readonly open: () => Promise<Scope>, private readonly options: StoreOptions) {}

  /** This store, for work under a lease that this process has taken. Once that is another's, it appends nothing. */
  under(lease: string): Store {
    const store = new PostgresStore(this.open, this.options);
    [store.#held, store.#under] = [this.#held, [lease]];
    return store;
  }

  async read(journal: string, position = 0): Promise<string[]> {
    const rows = await this.#query<{ line: string }>(
      "select line from agent_harness.lines where repository = $1 and journal = $2 and position >= $3 order by position",
      [journal, position],
    );
    return rows.map(({ line }) => line);
  }

  /** `alongside` happens in the same transaction, if the lines are added. */
  async append(
    journal: string,
    position: number,
    lines: readonly string[],
    alongside?: (transaction: Queryable) => Promise<void>,
  ): Promise<boolean> {
    const { database, repository } = await this.open();
    const writer = crypto.randomUUID();
    const leases = [journal, ...this.#under];
    const attempt = async (connection: Queryable): Promise<boolean> => {
      const tokens = leases.flatMap((name) => this.#held.get(name)?.token ?? []);
      const [outcome] = await connection.query<{ held: boolean; added: boolean }>(
        APPEND,
        [repository, journal, position, lines, writer, tokens],
      );
      if (!outcome?.held) {
        for (const name of this.#under) await this.assertHeld(name);
        throw this.#lose(journal);
      }
      if (outcome.added) await alongside?.(connection);
      return outcome.added;
    };
    return await (alongside ? database.transaction(attempt) : attempt(database)) || await this.#finds(
      "select from agent_harness.lines where repository = $1 and journal = $2 and position = $3 and writer = $4",
      [journal, position, writer],
    );
  }

  async list(): Promise<string[]> {
    const rows = await this.#query<{ journal: string }>(
      "select journal from agent_harness.lines where repository = $1 and position = 0 order by journal",
    );
    return rows.map(({ journal }) => journal);
  }

  watch(listener: (journal?: string) => void): Disposable {
    this.#listeners.add(listener);
    this.#listening ??= this.#listen();
    return {
      [Symbol.dispose]: () => {
        this.#listeners.delete(listener);
        if (this.#listeners.size > 0) return;
        this.#listening?.[Symbol.dispose]();
        this.#listening = undefined;
      },
    };
  }

  async putBlob(_journal: string, text: string): Promise<string> {
    const hash = sha256(text);
    await this.#query("insert into agent_harness.blobs values ($1, $2, $3) on conflict do nothing", [
      hash,
      Buffer.from(text),
    ]);
    return hash;
  }

  async getBlob(_journal: string, hash: string): Promise<string | undefined> {
    const [row] = await this.#query<{ content: Buffer }>(
      "select content from agent_harness.blobs where repository = $1 and hash = $2",
      [hash],
    );
    return row?.content.toString();
  }

  /** One that has run out stays its holder's until another takes it, so an outage alone costs nobody theirs. */
  async lease(name: string): Promise<Lease | undefined> {
    if (this.#held.has(name)) return undefined;
    const { holder, leaseSeconds, graceSeconds = 0 } = this.options;
    const [token, lost] = [crypto.randomUUID(), new AbortController()];
    const isTaken = await this.#finds(
      `insert into agent_harness.leases values ($1, $2, $3, $4, now() + make_interval(secs => $5))
       on conflict (repository, name) do update
       set token = $3, holder = $4, expires = excluded.expires, output = default
       where greatest(leases.expires, pg_postmaster_start_time() + make_interval(secs => $6)) < now()
         or leases.token = $3 returning 1`,
      [name, token, holder, leaseSeconds, graceSeconds],
    );
    if (!isTaken) return undefined;
    this.#held.set(name, { token, lost });
    const heartbeat = repeat(() => this.assertHeld(name), leaseSeconds * 1000 / BEATS_PER_LEASE);
    return {
      lost: lost.signal,
      [Symbol.asyncDispose]: async () => {
        await heartbeat[Symbol.asyncDispose]();
        const release = "delete from agent_harness.leases where repository = $1 and name = $2 and token = $3";
        await this.#query(release, [name, token]).finally(() => this.#held.delete(name));
      },
    };
  }

  async isLeased(name: string): Promise<boolean> {
    return await this.holderOf(name) !== undefined;
  }

  async holderOf(name: string): Promise<Holder | undefined> {
    const [holder] = await this.#query<Holder>(
      "select holder, output from agent_harness.leases where repository = $1 and name = $2 and expires >= now()",
      [name],
    );
    return holder;
  }

  /** Whether this process has taken the lease and not given it back. It may have lost it since. */
  hasTaken(name: string): boolean {
    return this.#held.has(name);
  }

  /** Renews a lease that this process has taken, or throws if another has it now. */
  async assertHeld(name: string, output?: Holder["output"]): Promise<void> {
    const token = this.#held.get(name)?.token;
    const isHeld = !token || await this.#finds(
      `update agent_harness.leases set expires = now() + make_interval(secs => $4), output = coalesce($5, output)
       where repository = $1 and name = $2 and token = $3 returning 1`,
      [name, token, this.options.leaseSeconds, output],
    );
    if (!isHeld) throw this.#lose(name);
  }

  /** Small values that can be found without reading a journal. */
  async notes(keys: string[]): Promise<Map<string, unknown>> {
    const rows = await this.#query<{ key: string; value: unknown }>(
      "select key, value from agent_harness.notes where repository = $1 and key = any($2)",
      [keys],
    );
    return new Map(rows.map(({ key, value }) => [key, value]));
  }

  /** Waits for any transaction that is changing it. */
  async settledNote(key: string): Promise<unknown> {
    const [row] = await this.#query<{ value: unknown }>(
      "select value from agent_harness.notes where repository = $1 and key = $2 for share",
      [key],
    );
    return row?.value;
  }

  async putNotes(notes: ReadonlyMap<string, unknown>, transaction?: Queryable): Promise<void> {
    const { database, repository } = await this.open();
    await (transaction ?? database).query(
      `insert into agent_harness.notes select $1, * from json_each($2)
       on conflict (repository, key) do update set value = excluded.value`,
      [repository, Object.fromEntries(notes)],
    );
  }

  #lose(name: string): LeaseLost {
    const error = new LeaseLost("operational", `Another worker has taken over ${name.replace(/^_/, "")}`);
    this.#held.get(name)?.lost.abort(error);
    return error;
  }

  #listen(): Disposable {
    const heard = new Set<string | undefined>();
    // A store that cannot be opened says so when it is read.
    const listening = this.open().then(
      ({ database, repository }) => database.listen(repository, (journal) => heard.add(journal)),
      () => undefined,
    );
    const timer = setInterval(() => {
      const journals = [...heard];
      heard.clear();
      for (const journal of journals) for (const listener of this.#listeners) listener(journal);
    }, GATHER_MS);
    return {
      [Symbol.dispose]() {
        clearInterval(timer);
        listening.then((connection) => connection?.[Symbol.dispose]());
      },
    };
  }

  async #finds(sql: string, values: unknown[]): Promise<boolean> {
    return (await this.#query(sql, values)).length > 0;
  }

  /** `$1` is the repository. */
  async #query<Row extends object>(sql: string, values: unknown[] = []): Promise<Row[]> {
    const { database, repository } = await this.open();
    return await database.query<Row>(sql, [repository, ...values]);
  }
}
