// Outlines by content, in one SQLite file that every worktree and process shares.
// A row never changes once written, so writers need no more order than SQLite gives them.
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { HarnessError, messageOf } from "../core/error.ts";
import { remove } from "../system/files.ts";
import { lock } from "../system/lock.ts";

/** Raise it whenever the same content would give another outline. */
const FORMAT = 1;
const SPARE_ROWS = 20_000;
const SQLITE_CORRUPT = /malformed|not a database/;

/** An outline's two halves as JSON, so that the larger is parsed only when asked for. */
export type CachedOutline = [links: string, definitions: string];

export class OutlineCache implements Disposable {
  readonly #path: string;
  #database: DatabaseSync | undefined;

  constructor(stateDir: string) {
    this.#path = join(stateDir, "graph", `outlines-v${FORMAT}.sqlite`);
  }

  read(keys: string[]): Map<string, CachedOutline> {
    return this.#use((database) => {
      const select = database.prepare(
        "SELECT o.key, links, definitions FROM json_each(?) AS wanted JOIN outlines AS o ON o.key = wanted.value",
      );
      select.setReturnArrays(true);
      const rows = select.all(JSON.stringify(keys)) as unknown as [string, ...CachedOutline][];
      return new Map(rows.map((row) => [row[0], [row[1], row[2]]]));
    });
  }

  write(rows: [key: string, outline: CachedOutline][]): void {
    this.#use((database) => {
      const insert = database.prepare("INSERT OR IGNORE INTO outlines VALUES (?, ?, ?)");
      database.exec("BEGIN IMMEDIATE");
      for (const [key, outline] of rows) insert.run(key, ...outline);
      database.exec("COMMIT");
    });
  }

  /** Forgets all but `keys`, once old versions of files far outnumber them. */
  prune(keys: string[]): void {
    this.#use((database) => {
      const rows = Number(database.prepare("SELECT count(*) AS n FROM outlines").get()?.n);
      if (rows <= 2 * keys.length + SPARE_ROWS) return;
      const forget = "DELETE FROM outlines WHERE key NOT IN (SELECT value FROM json_each(?))";
      database.prepare(forget).run(JSON.stringify(keys));
    });
  }

  [Symbol.dispose](): void {
    this.#database?.close();
    this.#database = undefined;
  }

  #use<T>(action: (database: DatabaseSync) => T, mayRebuild = true): T {
    try {
      return action(this.#database ?? this.#open());
    } catch (cause) {
      this[Symbol.dispose]();
      if (!mayRebuild || !SQLITE_CORRUPT.test(messageOf(cause))) {
        throw new HarnessError(
          "operational",
          `Cannot use the code index ${this.#path}: ${messageOf(cause)}`,
          {
            cause,
            hint: "Check that its folder is writable. The file is a cache and can be deleted",
          },
        );
      }
      for (const suffix of ["", "-wal", "-shm"]) remove(this.#path + suffix);
      return this.#use(action, false);
    }
  }

  #open(): DatabaseSync {
    // Switching a new file to WAL ignores the busy timeout, so two first runs must take turns.
    using _turn = lock(`${this.#path}.lock`);
    this.#database = new DatabaseSync(this.#path);
    this.#database.exec(`
      PRAGMA busy_timeout = 30000;
      PRAGMA synchronous = OFF;
      PRAGMA journal_mode = WAL;
      CREATE TABLE IF NOT EXISTS outlines (key TEXT PRIMARY KEY, links TEXT NOT NULL, definitions TEXT NOT NULL);
    `);
    return this.#database;
  }
}
