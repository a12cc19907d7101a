import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { POSTGRES, Postgres } from "../../../scripts/team/postgres.ts";
import { TestProject } from "../../../tests/support/project.ts";
import { githubToken } from "../../../tests/support/secrets.ts";
import { configSchema } from "../../core/config.ts";
import { stamp } from "../../core/documents/journal.ts";
import { findRepository } from "../../exec/git/repository.ts";
import { readText, remove, writeAtomic } from "../../exec/system/files.ts";
import { FileStore } from "../../store/file_store.ts";
import { LeaseLost } from "../../store/store.ts";
import { RunBudget } from "../calls/run_budget.ts";
import { UsageLimits } from "../calls/usage_limits.ts";
import { announceLoop } from "../presence.ts";
import { Branches } from "./branches.ts";
import { moveIn } from "./move_in.ts";
import { Remote } from "./remote.ts";
import { SharedTrees } from "./shared_trees.ts";
import { Team } from "./team.ts";

const config = configSchema.parse({});

/** Two clones of one remote. */
async function clones(cleanUp) {
  const project = cleanUp.use(await TestProject.create());
  const at = (name) => join(project.scratch, name);
  await project.git("clone", "--quiet", "--bare", ".", at("remote"));
  for (const name of ["a", "b"]) await project.git("clone", "--quiet", at("remote"), at(name));
  return { project, at, repositories: await Promise.all(["a", "b"].map((name) => findRepository(at(name)))) };
}

Deno.test("The remote refuses a holder that fell asleep between checking its lease and pushing", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const { project, at, repositories: [a, b] } = await clones(cleanUp);
  const commit = await project.git("rev-parse", "HEAD");
  const treesIn = (repository, assertHeld) => {
    const journal = { id: "f", dir: join(repository.stateDir, "features/f"), entries: () => [{ commit }] };
    return new SharedTrees(journal, { repository, config }, new Remote(repository), {
      assertHeld,
      hasTaken: () => true,
    });
  };
  const checks = [
    () => {},
    () => treesIn(b, () => {}).claim(),
    () => Promise.reject(new LeaseLost("operational", "")),
  ];
  const sleeper = treesIn(a, () => checks.shift()());
  await sleeper.claim();
  await assert.rejects(sleeper.close([{ ref: "refs/heads/feature/f", to: commit }]), LeaseLost);
  const refs = await project.git("-C", at("remote"), "for-each-ref", "--format=%(refname)");
  assert.deepEqual(refs.split("\n"), ["refs/agent-harness/work/f", "refs/heads/main"]);
});

Deno.test("The remote refuses a lander that fell asleep there, though the branch has not moved", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const { project, at, repositories: [a, b] } = await clones(cleanUp);
  const from = await project.git("rev-parse", "HEAD");
  const to = await new Remote(a).bundle([from], []);
  const checks = [
    () => {},
    () => new Branches(b.root, new Remote(b), () => {}).takeTurn(),
    () => Promise.reject(new LeaseLost("operational", "")),
  ];
  const sleeper = new Branches(a.root, new Remote(a), () => checks.shift()());
  await sleeper.takeTurn();
  await assert.rejects(sleeper.land("main", { from, to }, ""), LeaseLost);
  assert.equal(await project.git("-C", at("remote"), "rev-parse", "main"), from);
});

Deno.test("The remote gets no tree that adds a secret, and after a reopening gets a known tree again", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const { project, at, repositories: [repository] } = await clones(cleanUp);
  const treeWith = async (text) => {
    writeAtomic(join(repository.root, "key.txt"), text);
    await project.git("-C", repository.root, "add", "key.txt");
    return await project.git("-C", repository.root, "write-tree");
  };
  const [leaky, clean] = [await treeWith(githubToken()), await treeWith("No key")];
  const based = { type: "based", commit: await project.git("rev-parse", "HEAD") };
  const entries = () => [based, { tree: clean }, { type: "reopened" }];
  const journal = { id: "f", dir: join(repository.stateDir, "features/f"), entries };
  const store = { assertHeld() {}, hasTaken: () => true };
  const trees = new SharedTrees(journal, { repository, config }, new Remote(repository), store);
  const pushed = () => project.git("-C", at("remote"), "ls-tree", "--name-only", "refs/agent-harness/work/f");
  for (const tree of [clean, leaky]) {
    await trees.send([{ tree }]);
    assert.equal(await pushed(), clean);
  }
});

Deno.test("A clone whose remote has moved without the team's refs starts no new team", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const { project, at, repositories: [a] } = await clones(cleanUp);
  const identity = await new Remote(a).identity();
  await project.git("clone", "--quiet", "--bare", at("remote"), at("moved"));
  await project.git("-C", a.root, "remote", "set-url", "origin", at("moved"));
  await assert.rejects(new Remote(a).identity(), /lacks refs\/agent-harness\/team/);
  await project.git("-C", at("remote"), "push", "--quiet", "--mirror", at("moved"));
  assert.equal(await new Remote(a).identity(), identity);
});

Deno.test("A clone learns that the team's config is newer than its own", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const { project, at, repositories: [a] } = await clones(cleanUp);
  const branches = new Branches(a.root, new Remote(a), () => {});
  await branches.assertPolicyIsCurrent();
  project.write(".harness/rules.md", "New\n");
  await project.commitAll("Add a rule");
  await project.git("push", "--quiet", at("remote"), "main");
  await assert.rejects(branches.assertPolicyIsCurrent(), /older \.harness\/rules\.md/);
});

Deno.test("A running call's share shrinks by its part of what other workers spend", () => {
  const budget = new RunBudget(10, 2);
  budget.spentElsewhere = 2;
  const share = budget.take();
  budget.spentElsewhere = 6;
  assert.equal(share.left(), 2);
});

Deno.test("Two workers share", { ignore: !POSTGRES }, async (t) => {
  await using cleanUp = new AsyncDisposableStack();
  const server = cleanUp.use(await Postgres.create());
  const { repositories } = await clones(cleanUp);
  // Tests that run side by side share their environment.
  const variable = `TEAM_${crypto.randomUUID().slice(0, 8)}`;
  Deno.env.set(variable, server.url);
  const [a, b] = repositories.map((repository) => new Team(repository, config, variable));
  for (const { database } of await Promise.all([a.store.open(), b.store.open()])) cleanUp.use(database);

  assert.equal(Deno.env.get(variable), undefined, "No child may inherit the URL");

  await t.step("a provider's usage limit, and no other's", async () => {
    const [met, other] = [new UsageLimits(), new UsageLimits()];
    met.hit("one", { reason: "Limit reached", resetAt: Date.now() + 3_600_000 }, config);
    await met.share("one", a.limits);
    await other.learn(["one", "two"], b.limits);
    assert.deepEqual([other.isWaiting("one"), other.isWaiting("two")], [true, false]);
    assert.equal(other.outlook(["one"], config).reason, "Limit reached");
  });

  await t.step("a clone's files once no loop runs on them, with what they have gained since", async () => {
    const [repository] = repositories;
    const move = { repository, config, store: a.store, queue: a.queue, remote: new Remote(repository) };
    const lines = stamp([{ type: "warned", message: "One" }, { type: "abandoned", by: "maintainer" }])
      .map((entry) => JSON.stringify(entry));
    await a.store.append("old", 0, lines.slice(0, 1));
    await new FileStore(repository.stateDir).append("old", 0, lines);
    remove(join(repository.stateDir, "team/clone"));
    {
      using _loop = announceLoop(move);
      await assert.rejects(moveIn(move), /while a loop runs/);
    }
    await moveIn(move);
    assert.deepEqual(await b.store.read("old"), lines);
  });

  await t.step("recent output, without its secrets", async () => {
    const [here, there] = repositories.map(({ stateDir }) => ({
      id: "f",
      dir: join(stateDir, "features/f"),
    }));
    await using _lease = await a.store.lease("f");
    await using _output = await a.shareOutput(here);
    writeAtomic(join(here.dir, "live/a.log"), `Read README.md\nBash psql ${server.url}\n`);
    while ((await b.workerOf(there)).output.length === 0) await sleep(50);
    assert.match(readText(join(there.dir, "live/a.log")), /^Read README.md\nBash psql /);
    assert.ok(!readText(join(there.dir, "live/a.log")).includes(new URL(server.url).password));
  });
});
