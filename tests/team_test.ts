// Several clones, each with a HOME of its own, on one PostgreSQL and one remote.
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PASSWORD, POSTGRES, Postgres } from "../scripts/team/postgres.ts";
import { GH, startGitHub } from "./support/github_server.ts";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";
import { githubToken } from "./support/secrets.ts";
import { exportersGone, TraceServer } from "./support/trace_server.ts";
import { watching } from "./support/watching.ts";

const options = { ignore: !POSTGRES };
let server: Postgres;
Deno.test.beforeAll(async () => void (server = POSTGRES && await Postgres.create()));
Deno.test.afterAll(() => server?.[Symbol.asyncDispose]());

const store = { url: "env:TEAM_DATABASE", lease: 4 };

const create = async (cleanUp, config?) =>
  cleanUp.use(await TestProject.create({ config, env: { TEAM_DATABASE: server.url } }));

/** Its calls go to the first one's agent. */
async function cloneOf(first, address, cleanUp) {
  const other = await create(cleanUp);
  await other.git("config", "--global", "include.path", join(first.home, ".gitconfig"));
  await other.git("remote", "add", "origin", address);
  await other.git("fetch", "--quiet", "origin");
  await other.git("reset", "--quiet", "--hard", "origin/main");
  other.write("harness.config.json", first.read("harness.config.json"));
  return other;
}

async function team(cleanUp, config = { store }) {
  const first = await create(cleanUp, config);
  const remote = join(first.scratch, "remote.git");
  await first.git("clone", "--quiet", "--bare", ".", remote);
  await first.git("remote", "add", "origin", remote);
  const clone = () => cloneOf(first, `file://${remote}`, cleanUp);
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
  "A feature moves in from files, is approved in one clone and built in another, and is exported once",
  options,
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const { first, clone, remote } = await team(cleanUp, {});
    first.write("unpushed.txt", "The base is on no other machine\n");
    await first.commitAll("Unpushed");
    first.draft();
    await first.run("queue", "add", "add f", "--id", "f");
    await first.loopUntilParked();
    const traces = cleanUp.use(new TraceServer());
    Object.assign(first.env, traces.env);
    await first.run("trace", "export");
    const files = [first.journal(), first.read("specs/_queue.json")];
    first.configure({ store });
    assert.equal((await first.status()).status, "parked");

    const [approver, worker] = [await clone(), await clone()];
    assert.equal((await approver.status()).status, "parked");
    assert.equal(approver.read("specs/f/plan.md"), first.read("specs/f/plan.md"));
    const { base } = await approver.status();
    await approver.run("requeue", "f");
    assert.deepEqual((await approver.status()).base, base, "A clone that is behind leaves the base alone");
    await approver.run("approve", "f");
    Object.assign(worker.env, traces.env);
    await worker.loopUntilDone();
    await exportersGone(worker);
    assert.match((await first.run("trace", "export")).stdout, /^Nothing waits/);
    const [{ spans }] = JSON.parse((await first.run("trace", "show", "f", "--json")).stdout).traces;
    assert.deepEqual(traces.spans.map(({ spanId }) => spanId).sort(), spans.map(({ id }) => id).sort());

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

Deno.test(
  "One worker follows GitHub, another builds, and that one takes over",
  { ignore: !POSTGRES || !GH },
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const first = await create(cleanUp, { store, github: { poll: 0.3 } });
    const github = cleanUp.use(await startGitHub(first));
    const second = await cloneOf(first, await first.git("config", "remote.origin.url"), cleanUp);
    Deno.symlinkSync(join(first.bin, "gh"), join(second.bin, "gh"));
    const never = Promise.withResolvers();
    cleanUp.defer(() => never.resolve());
    first.agent.script.developer = () => never.promise;
    await first.queuePlanned(plan("a"), "busy");
    await using front = await watching(first, ["--github", "--auto-approve"]);
    await front.until(() => first.agent.log().includes("developer:a"));
    delete first.agent.script.developer;
    await using builder = await watching(second, ["--github", "--auto-approve"]);
    const issue = github.issue("f");
    github.label(issue, "maintainer");
    await front.until(/Pushed to/);
    assert.match(builder.log(), /Another worker takes the orders[^]*committed/);

    // What a person pushes while a revision is under way is merged with it.
    const [pull] = github.pulls();
    let byHand;
    first.agent.script.developer = async ({ write }) => {
      byHand ??= await github.push(pull.headRefName, "src/by_hand.txt", "By hand\n");
      return write("src/a.txt", "Revised\n"), "Done.";
    };
    github.comment(issue, "maintainer", "/harness revise once more");
    await front.until(/Pushed to[^]*Pushed to/);
    const head = await pull.headRefOid();
    assert.equal(
      await first.git("-C", github.heads, "show", `${head}:src/a.txt`, `${head}:src/by_hand.txt`),
      "Revised\nBy hand",
    );
    assert.equal((await second.status()).commit, head);

    await second.run("queue", "pause");
    Deno.kill(front.pid, "SIGKILL");
    await github.merge(pull, "teammate");
    await builder.until(() => /has landed on main/.test(github.shown(issue).join()));
    assert.deepEqual([github.shown(issue).length, github.pulls().length, github.faults], [1, 1, []]);
  },
);
