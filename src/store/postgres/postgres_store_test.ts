import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { PASSWORD, POSTGRES, Postgres } from "../../../scripts/team/postgres.ts";
import { testStore } from "../../../tests/support/store_contract.ts";
import { LeaseLost } from "../store.ts";
import { Database } from "./database.ts";
import { Jobs } from "./jobs.ts";
import { PostgresStore } from "./postgres_store.ts";
import { migrate } from "./schema.ts";

const options = { ignore: !POSTGRES };
let server: Postgres;
Deno.test.beforeAll(async () => void (server = POSTGRES && await Postgres.create({ tls: true })));
Deno.test.afterAll(() => server?.[Symbol.asyncDispose]());

const connect = (url = server.url) => Database.connect(url, { source: "$URL" });

/** Two processes that start at once. */
function openTwo(cleanUp, repository = crypto.randomUUID()) {
  return Promise.all(["a", "b"].map(async (holder) => {
    const database = cleanUp.use(await connect());
    await migrate(database);
    return new PostgresStore(() => Promise.resolve({ database, repository }), { holder, leaseSeconds: 600 });
  }));
}

function test(name, body) {
  Deno.test(`PostgresStore ${name}`, options, async () => {
    await using cleanUp = new AsyncDisposableStack();
    const [a, b] = await openTwo(cleanUp);
    await body(a, b, (await a.open()).database, cleanUp);
  });
}

testStore("PostgresStore", openTwo, options);

test("keeps repositories apart", async (a, _b, _database, cleanUp) => {
  const [other] = await openTwo(cleanUp);
  await a.append("f", 0, ["x"]);
  await using _lease = await a.lease("f");
  assert.deepEqual([await other.list(), await other.read("f"), await other.isLeased("f")], [[], [], false]);
});

test(
  "refuses the appends of a holder whose lease was taken, even once it is free again",
  async (a, b, database) => {
    await using lease = await a.lease("f");
    await database.query("update agent_harness.leases set expires = now()");
    assert.ok(await a.append("f", 0, ["nobody has taken it yet"]));
    await (await b.lease("f"))[Symbol.asyncDispose]();
    await assert.rejects(a.append("f", 1, ["late"]), LeaseLost);
    await assert.rejects(a.assertHeld("f"), LeaseLost);
    assert.ok(lease.lost.aborted);
    assert.equal((await b.read("f")).length, 1);
  },
);

test("refuses the appends to any journal that are made under a lost lease", async (a, b, database) => {
  await using _lease = await a.lease("_landing");
  assert.ok(await a.under("_landing").append("f", 0, ["in time"]));
  await database.query("update agent_harness.leases set expires = now()");
  await using _heir = await b.lease("_landing");
  await assert.rejects(a.under("_landing").append("f", 1, ["late"]), /taken over landing/);
  assert.ok(await a.append("f", 1, ["other work"]));
});

test("knows an append for its own when the first answer was lost", async (a) => {
  const { database, repository } = await a.open();
  const twice = { query: async (...args) => (await database.query(...args), database.query(...args)) };
  const store = new PostgresStore(() => Promise.resolve({ database: twice, repository }), {});
  assert.ok(await store.append("f", 0, ["one", "two"]));
  assert.deepEqual(await a.read("f"), ["one", "two"]);
});

test("waits out a restart, with its lease and its watch", async (a, b, database) => {
  await using _lease = await a.lease("f");
  const heard = [];
  using _watch = b.watch((journal) => heard.push(journal));
  while (heard.length < 1) await sleep(20);
  await server.stop();
  const appended = a.append("f", 0, ["x"]);
  await server.start();
  assert.ok(await appended);
  while (heard.length < 2) await sleep(20);
  assert.equal((await b.holderOf("f")).holder, "a");

  await database.query("update agent_harness.leases set expires = now()");
  const rival = new PostgresStore(b.open, { holder: "c", leaseSeconds: 600, graceSeconds: 600 });
  assert.equal(await rival.lease("f"), undefined);
});

test(
  "has jobs that come in order, one worker at a time, and again if that worker is silent",
  async (a, b, database) => {
    const [first, second] = await Promise.all(
      [a, b].map(async (store) => Jobs.open(await store.open(), 600)),
    );
    await first.add(new Map([["x", 0], ["y", 1], ["z", 2]]), database);
    await first.move(new Map([["z", 0], ["x", 2]]), database);
    await using silent = await first.next();
    const taken = [await first.next(), await first.next()];
    assert.deepEqual([silent, ...taken, await first.next()].map((job) => job?.feature), [
      "z",
      "y",
      "x",
      undefined,
    ]);
    for (const job of taken) await Object.assign(job, { done: true })[Symbol.asyncDispose]();

    await database.query("update agent_harness_jobs.job set heartbeat_on = now() - interval '1 hour'");
    await database.query("update agent_harness_jobs.queue set monitor_claim_on = null, monitor_on = null");
    await using again = await second.next();
    assert.deepEqual([again.feature, await second.next()], ["z", undefined]);
  },
);

test("refuses a database from a newer release", async (_a, _b, database, cleanUp) => {
  await database.query("insert into agent_harness.migrations values (999)");
  cleanUp.defer(() => database.query("delete from agent_harness.migrations where version = 999"));
  await assert.rejects(migrate(database), /newer release/);
});

Deno.test("A connection follows sslmode", options, async () => {
  const usesTls = async (query, host = "127.0.0.1") => {
    await using database = await connect(`${server.url.replace("127.0.0.1", host)}?${query}`);
    return (await database.query("select ssl from pg_stat_ssl where pid = pg_backend_pid()"))[0].ssl;
  };
  const trusting = `sslrootcert=${server.folder}/data/server.crt`;
  assert.equal(await usesTls("sslmode=disable"), false);
  for (const query of ["", "ssl=true", "sslmode=require", `sslmode=verify-ca&${trusting}`]) {
    assert.ok(await usesTls(query), query);
  }
  assert.ok(await usesTls(`sslmode=verify-full&${trusting}`, "localhost"));
  for (const query of ["sslmode=verify-full", "sslrootcert=system"]) {
    await assert.rejects(usesTls(query, "localhost"), /certificate/i);
  }
  await assert.rejects(usesTls(`sslmode=verify-full&${trusting}`), /certificate|cert's/i);
});

Deno.test("A wrong URL gets an error that does not show it", options, async () => {
  for (
    const [url, expected] of [
      [server.url.replace("team:", "nobody:"), /password authentication failed/],
      [`${server.url}x`, /does not exist/],
      [`${server.url}?sslmode=yes`, /not a PostgreSQL URL/],
      [server.url.replace("postgres:", "mysql:"), /not a PostgreSQL URL/],
    ]
  ) {
    const error = await connect(url).catch((error) => error);
    assert.match(error.message, expected);
    assert.ok(!Deno.inspect(error).includes(PASSWORD));
  }
});

Deno.test("A first connection that times out is tried again", options, async () => {
  const { prototype } = pg.Pool;
  const { now } = performance;
  prototype.query = () => {
    delete prototype.query;
    performance.now = () => now.call(performance) + 60_000;
    return Promise.reject(new Error("Connection terminated due to connection timeout"));
  };
  await using _database = await connect().finally(() => performance.now = now);
});
