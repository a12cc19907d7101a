// A commit for each task, and a branch that a person chose, in the loop and in place.
import assert from "node:assert/strict";
import { outputOf, PROGRAM, TestProject } from "./support/project.ts";
import { PASS, plan } from "./support/scripted_agent.ts";

const CHAINED = plan({ id: "a", produces: ["api"] }, { id: "b", footprint: ["src/"], consumes: ["api"] });

const subjects = async (project, range = "main..feature/f") =>
  (await project.git("log", "--reverse", "--format=%s", range)).split("\n");
const filesIn = (project, commit) => project.git("diff-tree", "-r", "--name-only", "--no-commit-id", commit);
const hook = (project, name, body) => project.write(`.git/hooks/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
const states = async (project, ...args) =>
  JSON.parse((await project.try("verify", ...args, "--json")).stdout).commits.map(({ state }) => state);

async function work(project, isEnough = (_job) => false) {
  for (;;) {
    const { action, jobs } = JSON.parse((await project.run("next", "--json")).stdout);
    if (action !== "work" || isEnough(jobs[0])) return action;
    for (const { role, task } of jobs) {
      if (role === "developer") project.write(`src/${task}.txt`, `${task} in place\n`);
      project.write("../reply.txt", role === "reviewer" ? PASS : "Done.");
      await project.run("submit", "../reply.txt", "--task", task);
    }
  }
}

Deno.test("parallel tasks get a commit each, which verify and land take as one change", async () => {
  await using project = await TestProject.create();
  hook(project, "pre-commit", project.probe("hook"));
  await project.queuePlanned(plan("a", "b", "c"), "f", "--commit-per-task");
  await project.run("loop", "--parallel", "3");
  const [last, ...tasks] = (await subjects(project)).reverse();
  assert.deepEqual([last, tasks.toSorted()], ["Add f", ["Build a", "Build b", "Build c"]]);
  for (const [back, subject] of tasks.entries()) {
    assert.equal(await filesIn(project, `feature/f~${back + 1}`), `src/${subject.at(-1)}.txt`);
  }
  assert.match(await filesIn(project, "feature/f"), /specs\/f\.intoto\.jsonl/);
  assert.equal(project.agent.log().filter((role) => role === "hook").length, 4);
  await project.run("verify", "feature/f", "--rerun");
  assert.deepEqual(await states(project, "main..feature/f"), ["intact"]);
  assert.match((await project.try("verify", "feature/f^")).stdout, /feature's last commit/);

  project.write("other.txt", "moved on\n");
  await project.commitAll("Move on");
  await project.git("switch", "--quiet", "-c", "rebased", "feature/f");
  await project.git("rebase", "--quiet", "main");
  assert.deepEqual(await states(project, "main..rebased"), ["moved"]);
  await project.run("verify", "main..rebased", "--rerun");

  // What is slipped into a task's commit is found from the last one.
  await project.git("switch", "--quiet", "-c", "slipped", "feature/f^");
  project.write("src/extra.txt", "unreviewed\n");
  await project.git("add", "src");
  await project.git("commit", "--quiet", "--amend", "--no-edit");
  await project.git("cherry-pick", "feature/f");
  assert.match((await project.try("verify")).stdout, /Not as reviewed: src\/extra.txt/);

  await project.git("switch", "--quiet", "main");
  await project.run("land", "f");
  assert.ok(["a", "b", "c"].every((task) => project.has(`src/${task}.txt`)));
  await project.run("verify", "--rerun");
});

Deno.test("a task that a hook refuses goes into the next commit, and what a hook tidies is reviewed", async () => {
  await using project = await TestProject.create();
  hook(
    project,
    "pre-commit",
    "[ -f src/b.txt ] || { echo b is missing; exit 1; }\n" +
      "grep -q tidy src/b.txt || { echo tidy >> src/b.txt; exit 1; }",
  );
  await project.queuePlanned(CHAINED, "f", "--commit-per-task");
  assert.match((await project.run("loop")).stderr, /a: no commit of its own.*b is missing/);
  assert.deepEqual(await subjects(project), ["Build b", "Add f"]);
  assert.equal(await filesIn(project, "feature/f^"), "src/a.txt\nsrc/b.txt");
  assert.match(await project.git("show", "feature/f:src/b.txt"), /tidy/);
  await project.run("verify", "main..feature/f");
});

Deno.test("kill -9 around each commit of the loop makes none twice", async () => {
  await using project = await TestProject.create();
  hook(project, "post-commit", project.probe("committed"));
  hook(
    project,
    "reference-transaction",
    `if [ $1 = committed ] && [ "$PWD" = "${project.root}" ] && grep -q feature/f; then ${
      project.probe("moved")
    }; fi`,
  );
  let [loop, commits] = [undefined, 0];
  project.agent.script.committed = () => void (commits++ % 2 === 0 && loop.kill("SIGKILL"));
  project.agent.script.moved = () => void loop.kill("SIGKILL");
  await project.queuePlanned(CHAINED, "f", "--commit-per-task");
  let runs = 1;
  while ((await outputOf(loop = project.spawn([PROGRAM, "loop"]))).code !== 0) assert.ok(++runs < 10);
  assert.equal(runs, 7);
  assert.deepEqual(await subjects(project), ["Build a", "Build b", "Add f"]);
  await project.run("verify", "main..feature/f");
});

Deno.test("in place, tasks are committed past the git hook and a crash, and the user's edits stay out", async () => {
  await using project = await TestProject.create();
  await project.run("init", "--yes");
  await project.commitAll("Install");
  await project.queuePlanned(CHAINED, "f", "--commit-per-task");
  project.write("README.md", "mine\n");
  await project.run("use", "f");
  await work(project, ({ role }) => role === "reviewer");
  project.write("../reply.txt", PASS);
  await project.run("submit", "../reply.txt");

  hook(project, "post-commit", project.probe("committed"));
  const dying = project.spawn([PROGRAM, "next"]);
  project.agent.script.committed = () => void dying.kill("SIGKILL");
  assert.notEqual((await outputOf(dying)).code, 0);
  hook(project, "post-commit", "true");

  await work(project, ({ task }) => task === "b");
  await project.run("clear");
  assert.equal(await project.git("status", "--porcelain", "--branch"), "## main\n M README.md");
  await project.run("use", "f");
  assert.equal(await work(project), "complete");
  await project.run("complete");
  assert.deepEqual(await subjects(project), ["Build a", "Build b", "Add f"]);
  assert.equal(await project.git("status", "--porcelain"), " M README.md");
  await project.run("verify", "main..feature/f");
  assert.equal((await project.status("f")).next, "git checkout main, then agent-harness land f");
});

Deno.test("a branch's name stays one word in the command that status suggests", async () => {
  await using project = await TestProject.create();
  await project.git("switch", "--quiet", "-c", "r&d");
  await project.queuePlanned();
  await project.loopUntilDone();
  await project.git("switch", "--quiet", "feature/f");
  assert.equal((await project.status("f")).next, "git checkout 'r&d', then agent-harness land f");
});

Deno.test("a branch that no feature may have is refused, and nothing is queued", async () => {
  await using project = await TestProject.create();
  await project.git("branch", "team/x");
  await project.git("remote", "add", "origin", project.scratch);
  await project.queue("first", "--branch", "taken");
  const refusals = [
    ["main", /never committed straight/],
    ["Master", /never committed straight/],
    ["refs/heads/main", /cannot name/],
    ["origin/main", /of the remote origin/],
    ["a b", /cannot name/],
    ["-x", /cannot name/],
    ["", /cannot name/],
    ["team", /team\/x leaves no room/],
    ["taken", /belongs to feature first/],
  ];
  for (const [branch, message] of refusals) {
    const { code, stderr } = await project.try("queue", "add", "more", `--branch=${branch}`);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.equal(JSON.parse((await project.run("queue", "list", "--json")).stdout).features.length, 1);
});

Deno.test("a branch that exists and is checked out is carried on, followed and landed", async () => {
  await using project = await TestProject.create();
  await project.git("switch", "--quiet", "-c", "topic");
  project.write("src/earlier.txt", "earlier\n");
  await project.commitAll("Earlier");
  assert.match(
    (await project.try("queue", "add", "x", "--branch", "topic", "--base", "main")).stderr,
    /exists/,
  );
  await project.queuePlanned(plan("a"), "f", "--branch", "topic", "--commit-per-task");
  await project.queuePlanned(plan("b"), "g", "--after", "f");

  project.write("src/a.txt", "mine\n");
  const { stderr, stdout } = await project.try("loop");
  assert.match(stderr + stdout, /Cannot move the branch topic/);
  assert.equal(project.read("src/a.txt"), "mine\n");

  await project.git("clean", "--quiet", "--force", "src");
  await project.loopUntilDone("g");
  assert.deepEqual(await subjects(project, "main..feature/g"), ["Earlier", "Build a", "Add f", "Add g"]);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.ok(project.has("specs/f.intoto.jsonl"));
  assert.match((await project.run("land", "f")).stdout, /Landed f on main/);
});

Deno.test("a feature queued from the chosen branch of the one that it follows still waits for it", async () => {
  await using project = await TestProject.create();
  await project.git("switch", "--quiet", "-c", "work");
  await project.queue("first", "--branch", "work");
  await project.queue("second", "--after", "first");
  assert.equal((await project.status("second")).hold_up, "Waiting for feature first");
});
