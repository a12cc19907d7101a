// Several clones, each with a HOME of its own, on one PostgreSQL and one remote.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PASSWORD, POSTGRES, Postgres } from "../scripts/team/postgres.ts";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";
import { githubToken } from "./support/secrets.ts";
import { watching } from "./support/watching.ts";

const options = { ignore: !POSTGRES };
let server: Postgres;
Deno.test.beforeAll(async () => void (server = POSTGRES && await Postgres.create()));
Deno.test.afterAll(() => server?.[Symbol.asyncDispose]());

const store = { url: "env:TEAM_DATABASE", lease: 4 };

/** Every clone's calls go to the first one's agent. */
async function team(cleanUp, config = { store }) {
  const env = { TEAM_DATABASE: server.url };
  const first = cleanUp.use(await TestProject.create({ config, env }));
  const remote = join(first.scratch, "remote.git");
  await first.git("clone", "--quiet", "--bare", ".", remote);
  await first.git("remote", "add", "origin", remote);
  const clone = async () => {
    const other = cleanUp.use(await TestProject.create({ env }));
    await other.git("remote", "add", "origin", `file://${remote}`);
    await other.git("fetch", "--quiet", "origin");
    await other.git("reset", "--quiet", "--hard", "origin/main");
    other.write("harness.config.json", first.read("harness.config.json"));
    return other;
  };
  return { first, clone, remote: (...args) => first.git("--git-dir", remote, ...args) };
}

async function statusOnce(project, isReached, id = "f") {
  for (const deadline = Date.now() + 120_000; true; await sleep(200)) {
    const status = await project.status(id);
    if (isReached(status)) return status;
    assert.ok(Date.now() < deadline, JSON.stringify(status));
  }
}

Deno.test(
  "A feature moves in from files, is approved in one clone and built in another",
  options,
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const { first, clone, remote } = await team(cleanUp, {});
    first.write("unpushed.txt", "The base is on no other machine\n");
    await first.commitAll("Unpushed");
    first.draft();
    await first.run("queue", "add", "add f", "--id", "f");
    await first.loopUntilParked();
    const files = [first.journal(), first.read("specs/_queue.json")];
    first.configure({ store });
    assert.equal((await first.status()).status, "parked");

    const [approver, worker] = [await clone(), await clone()];
    assert.equal((await approver.status()).status, "parked");
    assert.equal(approver.read("specs/f/plan.md"), first.read("specs/f/plan.md"));
    await approver.run("approve", "f");
    await worker.loopUntilDone();

    assert.equal(await remote("rev-parse", "feature/f"), (await first.status()).commit);
    assert.equal(await remote("for-each-ref", "refs/agent-harness/work"), "");
    assert.deepEqual([first.journal(), first.read("specs/_queue.json")], files);
    assert.ok(first.agent.calls.length > 0 && !JSON.stringify(first.agent.calls).includes(PASSWORD));
    await approver.git("fetch", "--quiet", "origin");
    const verified = await approver.exec(["agent-harness", "verify", "origin/feature/f"], {
      env: { TEAM_DATABASE: "" },
    });
    assert.equal(verified.code, 0, verified.stdout + verified.stderr);
  },
);

Deno.test(
  "A stopped worker's feature goes on elsewhere, and it changes nothing when it wakes",
  options,
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const { first, clone, remote } = await team(cleanUp);
    const second = await clone();
    const review = Promise.withResolvers();
    first.agent.script.reviewer = () => review.promise;
    await first.queuePlanned();
    await using sleeper = await watching(first);
    await sleeper.until(() => first.agent.log().includes("reviewer:a"));
    assert.ok((await second.status()).worker.name.endsWith(first.root));

    Deno.kill(sleeper.pid, "SIGSTOP");
    try {
      review.resolve();
      await using _heir = await watching(second);
      await statusOnce(second, ({ status }) => status === "done");
    } finally {
      Deno.kill(sleeper.pid, "SIGCONT");
    }
    const [before, refs] = [await second.status(), await remote("for-each-ref")];
    await sleeper.until(/Another worker has taken over f/);
    assert.deepEqual([await second.status(), await remote("for-each-ref")], [before, refs]);
    assert.equal(await remote("rev-list", "main..feature/f"), before.commit);
    assert.equal(first.agent.log().filter((call) => call === "developer:a").length, 1);
  },
);

Deno.test(
  "Clones that built neither feature land both at once, and one of them was revised",
  options,
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const { first, clone, remote } = await team(cleanUp);
    const [left, right] = [await clone(), await clone()];
    for (const id of ["f", "g"]) await first.queuePlanned(plan(id), id);
    await first.run("loop");
    await left.run("revise", "f", "once more");
    first.agent.script.developer = (call) => (call.write("src/f.txt", "Revised\n"), "Done.");
    await right.loopUntilDone();
    await Promise.all([left.run("land", "f"), right.run("land", "g")]);
    assert.equal(await remote("show", "main:src/f.txt", "main:src/g.txt"), "Revised\ng g, attempt 1");
    await first.git("pull", "--quiet", "--ff-only", "origin", "main");
    await first.run("verify", "origin/main");
  },
);

Deno.test(
  "A secret in unfinished work never reaches the remote, and doctor tries the database",
  options,
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const { first, remote } = await team(cleanUp);
    first.agent.script.developer = (
      { write },
    ) => (write("src/a.txt", `kept\ntoken = ${githubToken()}\n`), "Done.");
    await first.queuePlanned();
    assert.match((await first.loopUntilParked()).question, /src\/a\.txt holds a key/);
    const objects = await remote("cat-file", "--batch-all-objects", "--batch");
    assert.deepEqual([objects.includes("kept\ntoken = "), objects.includes(githubToken())], [true, false]);

    const doctor = async (env) => (await first.exec(["agent-harness", "doctor"], { env })).stdout;
    assert.match(await doctor({}), /info +store/);
    assert.match(await doctor({ TEAM_DATABASE: "" }), /error +store_unreachable .*TEAM_DATABASE/);
  },
);
