// The tables, and how a database gets them.
import { HarnessError } from "../../core/error.ts";
import type { Database, Queryable } from "./database.ts";

/** A database's version is how many of these it has had. One that was released is never changed. */
const MIGRATIONS = [
  `create table agent_harness.lines (
     repository text, journal text collate "C", position integer, line text not null,
     -- Tells an append whose answer was lost that it did go through.
     writer uuid not null,
     primary key (repository, journal, position));
   create index on agent_harness.lines (repository, journal) where position = 0;
   create table agent_harness.blobs (
     repository text, hash text, content bytea not null, primary key (repository, hash));
   create table agent_harness.leases (
     repository text, name text, token uuid not null, holder text not null, expires timestamptz not null,
     output json not null default '{}',
     primary key (repository, name));
   create table agent_harness.notes (
     repository text, key text, value json not null, primary key (repository, key));
   create table agent_harness.usage_limits (
     login text primary key, until timestamptz not null, reason text not null)`,
];

const OLDEST_SERVER = 13;

export async function migrate(database: Database): Promise<void> {
  if (await versionOf(database) === MIGRATIONS.length) return;
  await database.transaction(async (transaction) => {
    await transaction.query("select pg_advisory_xact_lock(hashtext('agent_harness'))");
    await transaction.query(`create schema if not exists agent_harness;
      create table if not exists agent_harness.migrations (version integer primary key)`);
    for (let version = await versionOf(transaction); version < MIGRATIONS.length; version++) {
      await transaction.query(
        `${MIGRATIONS[version]}; insert into agent_harness.migrations values (${version + 1})`,
      );
    }
  });
}

async function versionOf(database: Queryable): Promise<number> {
  const [found] = await database.query<{ server: number; installed: boolean }>(
    `select current_setting('server_version_num')::integer / 10000 as server,
       to_regclass('agent_harness.migrations') is not null as installed`,
  );
  if (found && found.server < OLDEST_SERVER) {
    throw new HarnessError("operational", `The team's database is PostgreSQL ${found.server}`, {
      hint: `Use ${OLDEST_SERVER} or later`,
    });
  }
  const [{ version = 0 } = {}] = found?.installed
    ? await database.query<{ version: number }>(
      "select coalesce(max(version), 0) as version from agent_harness.migrations",
    )
    : [];
  if (version <= MIGRATIONS.length) return version;
  throw new HarnessError("operational", "The team's database is from a newer release of agent-harness", {
    hint: "Upgrade agent-harness on this machine",
  });
}
