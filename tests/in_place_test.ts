// `use`, `next`, `submit`, `complete` and `clear` from a host with no hooks, and the hand-over to and from the loop.
import assert from "node:assert/strict";
import { errorOf, TestEngine } from "./support/engine.ts";
import { TestProject } from "./support/project.ts";
import { discovery, fail, PASS, plan } from "./support/scripted_agent.ts";

const next = async (project) => JSON.parse((await project.run("next", "--json")).stdout);

async function submit(project, reply, ...flags) {
  project.write("../reply.txt", reply);
  return await project.run("submit", "../reply.txt", ...flags);
}

/** A feature whose documents a person wrote, with task b after task a. */
async function planned(options = {}) {
  const project = await TestEngine.create(options);
  project.write("specs/f/discovery.md", discovery());
  project.write("specs/f/context-pack.md", "# Context\n");
  project.write("specs/f/plan.md", plan({ id: "a", produces: ["api"] }, { id: "b", consumes: ["api"] }));
  await project.queue();
  return project;
}

Deno.test("a host with no hooks gets whole prompts, and hands in the replies", async () => {
  await using project = await TestProject.create();
  assert.equal((await project.try("next")).code, 1);
  assert.equal((await project.try("use")).code, 2);
  assert.match((await project.run("use", "--new", "add f", "--id", "f")).stdout, /feature\/f, from main/);
  assert.match((await project.try("use", "--new", "another")).stderr, /f is active/);
  assert.match(
    (await project.run("next")).stdout,
    /You turn a feature request.*add f.*submit --task interviewer/s,
  );
  await submit(project, discovery().padEnd(1_000_001));
  assert.match((await next(project)).jobs[0].prompt, /longer than 1000000 characters/);
  await submit(project, discovery());
  await next(project);
  assert.match((await submit(project, "too long ".repeat(2000))).stdout, /reply cannot be used:\n {2}\S/);
  assert.match((await next(project)).jobs[0].prompt, /context_pack|over/);
  assert.match((await submit(project, "# Context\nShort.")).stdout, /^Took/);
  await next(project);
  await submit(project, plan("a"));
  assert.equal((await next(project)).question.terminal, "needs_approval");
  assert.equal((await project.try("complete")).code, 1);

  await project.run("approve", "f");
  for (let job; (job = (await next(project)).jobs?.[0]);) {
    project.write("src/a.txt", "in place\n");
    await submit(project, job.role === "reviewer" ? PASS : "Done.", "--task", job.task);
  }
  assert.match((await project.run("complete")).stdout, /agent-harness land f/);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  assert.match((await project.run("land", "f")).stderr, /still on feature\/f.*git checkout main/);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("the loop skips an active feature, and finishes it after clear", async () => {
  await using project = await planned({ onDisk: true });
  project.write("notes.txt", "mine\n");
  await project.run("use", "f");
  await project.work(({ task }) => task === "b");
  await project.loop();
  assert.deepEqual(project.agent.log(), []);
  assert.match((await project.status()).next, /agent-harness next/);

  project.write("src/b.txt", "half\n");
  await project.run("clear");
  assert.equal(await project.git("status", "--porcelain", "--branch"), "## main\n?? notes.txt");
  project.agent.script.developer = (call) => assert.equal(call.read("src/b.txt"), "half\n");
  await project.loop();
  assert.deepEqual(project.agent.log(), ["developer:b", "reviewer:b", "reviewer:integration"]);
  await project.git("merge", "feature/f");
  assert.equal(project.read("src/a.txt"), "a in place\n");
});

Deno.test("a feature that the loop parked is finished in place, unless the user has edited its files", async () => {
  await using project = await planned({
    script: { reviewer: ({ task }) => task === "b" ? fail("Which way?", "ambiguity") : undefined },
  });
  await project.loop();
  project.write("src/b.txt", "mine\n");
  assert.match(await errorOf(project.harness.use("f")), /^refusal.*uncommitted edits: src\/b.txt/);
  assert.equal(await project.git("branch", "--format=%(refname:short)"), "main");
  assert.equal(project.read("src/b.txt"), "mine\n");

  Deno.removeSync(`${project.root}/src/b.txt`);
  await project.harness.use("f");
  assert.match(project.read("src/b.txt"), /f b, attempt 1/);
  await project.feature().answer("This way");
  await project.git("clean", "-fdxq", "specs");
  assert.equal((await project.work()).action, "complete");
  await project.complete();
  assert.match(await project.git("show", "HEAD:src/a.txt"), /f a, attempt 1/);
  assert.equal(await project.git("show", "HEAD:src/b.txt"), "b in place");
});

Deno.test("the checkout follows a base that was mended, and an abandoned feature lets it go", async () => {
  await using project = await planned({ onDisk: true, files: { "src/old.txt": "BROKEN\n" } });
  await project.harness.use("f");
  assert.deepEqual((await project.next()).question.reasons, ["red_base"]);
  await project.git("switch", "main");
  assert.match(await errorOf(project.next()), /main is checked out/);
  project.write("src/old.txt", "mended\n");
  await project.commitAll("Mend");
  await project.feature().requeue();
  await project.harness.use("f");
  assert.equal((await project.next()).jobs[0].role, "developer");
  assert.equal(project.read("src/old.txt"), "mended\n");

  assert.match((await project.run("abandon", "f")).stderr, /still on feature\/f.*git checkout main/);
  assert.equal((await project.next()).stage, "abandoned");
  assert.ok(!project.has("specs/_active.json"));
});

Deno.test("stashed work is missed, not committed away, and the user's later files stay out", async () => {
  await using project = await planned();
  await project.harness.use("f");
  await project.work();
  await project.git("stash", "-u");
  assert.match(await errorOf(project.next()), /gone from the checkout: src\/a\.txt, src\/b\.txt/);
  await project.git("stash", "pop");
  const theirs = await project.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
  await project.git("merge", "--no-commit", "--no-ff", theirs);
  assert.match(await errorOf(project.complete()), /a merge is under way.*git merge --abort/s);
  await project.git("merge", "--abort");
  project.write("my-notes.txt", "mine\n");
  assert.match(await errorOf(project.complete()), /left out of the commit: my-notes\.txt/);
  await project.complete();
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
  assert.equal(await project.git("status", "--porcelain"), "?? my-notes.txt");
});

Deno.test("files that the user hides from git are still seen: the tasks' are committed, and theirs stay out", async () => {
  const files = Object.fromEntries(["a", "b", "mine", "sparse"].map((name) => [`src/${name}.txt`, "old\n"]));
  await using project = await planned({ files });
  await project.git("update-index", "--assume-unchanged", "src/a.txt", "src/mine.txt");
  await project.git("update-index", "--skip-worktree", "src/b.txt", "src/sparse.txt");
  project.write("src/mine.txt", "mine\n");
  Deno.removeSync(`${project.root}/src/sparse.txt`);
  await project.harness.use("f");
  await project.work();
  await project.complete();
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
  assert.equal(await project.git("show", "feature/f:src/b.txt"), "b in place");
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.equal(project.read("src/mine.txt"), "mine\n");
});

Deno.test("clear leaves a branch that the user had before, though it holds no commit of its own", async () => {
  await using project = await TestEngine.create();
  await project.git("branch", "mine");
  await project.queuePlanned(plan("a"), "f", { branch: "mine", base: "main" });
  await project.harness.use("f");
  await project.harness.clear();
  assert.equal(await project.git("branch"), "* main\n  mine");
});
