// Outlines and checkpoints, in one SQLite file that every worktree and process shares. Both are keyed by
// content and never change once written, so writers need no more order than SQLite gives them.
import { join } from "node:path";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { HarnessError, messageOf } from "../../core/error.ts";
import { remove } from "../../exec/system/files.ts";
import { lock } from "../../exec/system/lock.ts";
import { memoize } from "../../core/memoize.ts";

/** Raise it whenever the same content would give another outline or other edges. */
const FORMAT = 2;
const SPARE_OUTLINES = 20_000;
const CHECKPOINTS_KEPT = 8;
const SQLITE_CORRUPT = /malformed|not a database/;

/** An outline's two halves as JSON, so that the larger is parsed only when asked for. */
export type CachedOutline = [links: string, definitions: string];

/** Runs `work` on the cache, and once more on a new one if that proves to be damaged. */
export async function withCache<T>(stateDir: string, work: (cache: Cache) => Promise<T>): Promise<T> {
  const path = join(stateDir, "graph", `index-v${FORMAT}.sqlite`);
  const attempt = async (): Promise<T> => {
    using cache = new Cache(path);
    return await work(cache);
  };
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof HarnessError && SQLITE_CORRUPT.test(messageOf(error.cause)))) throw error;
    for (const suffix of ["", "-wal", "-shm"]) remove(path + suffix);
    return await attempt();
  }
}

export class Cache implements Disposable {
  readonly #path: string;
  #database: DatabaseSync | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** The places in `keys` of those that have no outline yet. */
  missing(keys: string[]): number[] {
    const sql =
      "SELECT wanted.key FROM json_each(?) AS wanted WHERE wanted.value NOT IN (SELECT key FROM outlines)";
    return this.#run<[number]>(sql, JSON.stringify(keys)).flat();
  }

  outlines(keys: string[]): Map<string, CachedOutline> {
    const sql =
      "SELECT o.key, links, definitions FROM json_each(?) AS wanted JOIN outlines AS o ON o.key = wanted.value";
    const rows = this.#run<[string, ...CachedOutline]>(sql, JSON.stringify(keys));
    return new Map(rows.map((row) => [row[0], [row[1], row[2]]]));
  }

  addOutlines(rows: [key: string, outline: CachedOutline][]): void {
    this.#run("BEGIN IMMEDIATE");
    for (const [key, outline] of rows) {
      this.#run("INSERT OR IGNORE INTO outlines VALUES (?, ?, ?)", key, ...outline);
    }
    this.#run("COMMIT");
  }

  /** Forgets all outlines but these and the latest, once old versions of files far outnumber them. */
  prune(keys: string[]): void {
    const [count = 0] = this.#run<[number]>("SELECT count(*) FROM outlines").flat();
    if (count <= 2 * keys.length + SPARE_OUTLINES) return;
    const sql = "DELETE FROM outlines WHERE key NOT IN (SELECT value FROM json_each(?)) " +
      `AND rowid < (SELECT max(rowid) FROM outlines) - ${SPARE_OUTLINES / 4}`;
    this.#run(sql, JSON.stringify(keys));
  }

  /** Newest first, and each read only when it is reached. */
  *checkpoints(layout: string): Generator<[head: string, edges: string]> {
    for (
      const [id] of this.#run<[number]>(
        "SELECT rowid FROM checkpoints WHERE layout = ? ORDER BY 1 DESC",
        layout,
      )
    ) {
      yield* this.#run<[string, string]>("SELECT head, edges FROM checkpoints WHERE rowid = ?", id);
    }
  }

  addCheckpoint(layout: string, head: string, edges: string): void {
    this.#run("INSERT INTO checkpoints VALUES (?, ?, ?)", layout, head, edges);
    this.#run(`DELETE FROM checkpoints WHERE rowid <= last_insert_rowid() - ${CHECKPOINTS_KEPT}`);
  }

  [Symbol.dispose](): void {
    this.#database?.close();
  }

  #run<Row>(sql: string, ...values: (string | number)[]): Row[] {
    try {
      return this.#prepare(sql).all(...values) as Row[];
    } catch (cause) {
      throw new HarnessError("operational", `Cannot use the code index ${this.#path}: ${messageOf(cause)}`, {
        cause,
        hint: "Check that its folder is writable. The file is a cache and can be deleted",
      });
    }
  }

  readonly #prepare = memoize((sql: string): StatementSync => {
    const statement = (this.#database ?? this.#open()).prepare(sql);
    statement.setReturnArrays(true);
    return statement;
  });

  #open(): DatabaseSync {
    // Switching a new file to WAL ignores the busy timeout, so two first runs must take turns.
    using _turn = lock(`${this.#path}.lock`);
    this.#database = new DatabaseSync(this.#path);
    this.#database.exec(`
      PRAGMA busy_timeout = 30000;
      PRAGMA synchronous = OFF;
      PRAGMA journal_mode = WAL;
      CREATE TABLE IF NOT EXISTS outlines (key TEXT PRIMARY KEY, links TEXT NOT NULL, definitions TEXT NOT NULL);
      CREATE TABLE IF NOT EXISTS checkpoints (layout TEXT NOT NULL, head TEXT NOT NULL, edges TEXT NOT NULL);
    `);
    return this.#database;
  }
}
