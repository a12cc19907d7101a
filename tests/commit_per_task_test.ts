// A commit for each task, and a branch that a person chose, in the loop and in place.
import assert from "node:assert/strict";
import { errorOf, TestEngine } from "./support/engine.ts";
import { outputOf, PROGRAM, TestProject } from "./support/project.ts";
import { PASS, plan } from "./support/scripted_agent.ts";

const CHAINED = plan({ id: "a", produces: ["api"] }, { id: "b", footprint: ["src/"], consumes: ["api"] });

const subjects = async (project, range = "main..feature/f") =>
  (await project.git("log", "--reverse", "--format=%s", range)).split("\n");
const filesIn = (project, commit) => project.git("diff-tree", "-r", "--name-only", "--no-commit-id", commit);
const brokenLinks = async (project, revision?) =>
  JSON.stringify((await project.tryVerifying(revision)).commits.flatMap(({ broken }) => broken));
const states = async (project, revision) =>
  (await project.tryVerifying(revision)).commits.map(({ state }) => state);

Deno.test("parallel tasks get a commit each, which verify and land take as one change", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  project.gitHook("pre-commit", project.probe("hook"));
  project.draft(plan("a", "b", "c"));
  await project.run("queue", "add", "add f", "--id", "f", "--auto-approve", "--commit-per-task");
  await project.run("loop", "--parallel", "3");
  const [last, ...tasks] = (await subjects(project)).reverse();
  assert.deepEqual([last, tasks.toSorted()], ["Add f", ["Build a", "Build b", "Build c"]]);
  for (const [back, subject] of tasks.entries()) {
    assert.equal(await filesIn(project, `feature/f~${back + 1}`), `src/${subject.at(-1)}.txt`);
  }
  assert.match(await filesIn(project, "feature/f"), /specs\/f\.intoto\.jsonl/);
  assert.equal(project.agent.log().filter((role) => role === "hook").length, 4);
  await project.verify("feature/f", { rerun: true });
  assert.deepEqual(await states(project, "main..feature/f"), ["intact"]);
  assert.match(await brokenLinks(project, "feature/f^"), /feature's last commit/);

  project.write("other.txt", "moved on\n");
  await project.commitAll("Move on");
  await project.git("switch", "--quiet", "-c", "rebased", "feature/f");
  await project.git("rebase", "--quiet", "main");
  assert.deepEqual(await states(project, "main..rebased"), ["moved"]);
  await project.verify("main..rebased", { rerun: true });

  // What is slipped into a task's commit is found from the last one.
  await project.git("switch", "--quiet", "-c", "slipped", "feature/f^");
  project.write("src/extra.txt", "unreviewed\n");
  await project.git("add", "src");
  await project.git("commit", "--quiet", "--amend", "--no-edit");
  await project.git("cherry-pick", "feature/f");
  assert.match(await brokenLinks(project), /Not as reviewed: src\/extra.txt/);

  await project.git("switch", "--quiet", "main");
  await project.land();
  assert.ok(["a", "b", "c"].every((task) => project.has(`src/${task}.txt`)));
  await project.verify("HEAD", { rerun: true });
});

Deno.test("a task that a hook refuses goes into the next commit, and what a hook tidies is reviewed", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  project.gitHook(
    "pre-commit",
    "[ -f src/b.txt ] || { echo b is missing; exit 1; }\n" +
      "grep -q tidy src/b.txt || { echo tidy >> src/b.txt; exit 1; }",
  );
  await project.queuePlanned(CHAINED, "f", { commitPerTask: true });
  assert.match((await project.run("loop")).stderr, /a: no commit of its own.*b is missing/);
  assert.deepEqual(await subjects(project), ["Build b", "Add f"]);
  assert.equal(await filesIn(project, "feature/f^"), "src/a.txt\nsrc/b.txt");
  assert.match(await project.git("show", "feature/f:src/b.txt"), /tidy/);
  await project.verify("main..feature/f");
});

Deno.test("kill -9 around each commit of the loop makes none twice", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  project.gitHook("post-commit", project.probe("committed"));
  project.gitHook(
    "reference-transaction",
    `if [ $1 = committed ] && [ "$PWD" = "${project.root}" ] && grep -q feature/f; then ${
      project.probe("moved")
    }; fi`,
  );
  let [loop, commits] = [undefined, 0];
  project.agent.script.committed = () => void (commits++ % 2 === 0 && loop.kill("SIGKILL"));
  project.agent.script.moved = () => void loop.kill("SIGKILL");
  await project.queuePlanned(CHAINED, "f", { commitPerTask: true });
  let runs = 1;
  while ((await outputOf(loop = project.spawn([PROGRAM, "loop"]))).code !== 0) assert.ok(++runs < 10);
  assert.equal(runs, 7);
  assert.deepEqual(await subjects(project), ["Build a", "Build b", "Add f"]);
  await project.verify("main..feature/f");
});

Deno.test("in place, tasks are committed past the git hook and a crash, and the user's edits stay out", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  await project.run("init", "--yes");
  await project.commitAll("Install");
  await project.queuePlanned(CHAINED, "f", { commitPerTask: true });
  project.write("README.md", "mine\n");
  await project.harness.use("f");
  await project.work(({ role }) => role === "reviewer");
  await project.harness.submitChecked(PASS);

  project.gitHook("post-commit", project.probe("committed"));
  const dying = project.spawn([PROGRAM, "next"]);
  project.agent.script.committed = () => void dying.kill("SIGKILL");
  assert.notEqual((await outputOf(dying)).code, 0);
  project.gitHook("post-commit", "true");

  await project.work(({ task }) => task === "b");
  await project.harness.clear();
  assert.equal(await project.git("status", "--porcelain", "--branch"), "## main\n M README.md");
  await project.harness.use("f");
  assert.equal((await project.work()).action, "complete");
  await project.complete();
  assert.deepEqual(await subjects(project), ["Build a", "Build b", "Add f"]);
  assert.equal(await project.git("status", "--porcelain"), " M README.md");
  await project.verify("main..feature/f");
  assert.equal((await project.status("f")).next, "git checkout main, then agent-harness land f");
});

Deno.test("a branch's name stays one word in the command that status suggests", async () => {
  await using project = await TestEngine.create();
  await project.git("switch", "--quiet", "-c", "r&d");
  await project.queuePlanned();
  await project.loopUntilDone();
  await project.git("switch", "--quiet", "feature/f");
  assert.equal((await project.status("f")).next, "git checkout 'r&d', then agent-harness land f");
});

Deno.test("a branch that no feature may have is refused, and nothing is queued", async () => {
  await using project = await TestEngine.create();
  await project.git("branch", "team/x");
  await project.git("remote", "add", "origin", project.scratch);
  await project.queue("first", { branch: "taken" });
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
    const error = await errorOf(project.harness.add("more", { branch }));
    assert.match(error, /^usage/);
    assert.match(error, message);
  }
  assert.equal((await project.harness.readQueue()).features.length, 1);
});

Deno.test("a branch that exists and is checked out is carried on, followed and landed", async () => {
  await using project = await TestEngine.create();
  await project.git("switch", "--quiet", "-c", "topic");
  project.write("src/earlier.txt", "earlier\n");
  await project.commitAll("Earlier");
  assert.match(
    await errorOf(project.harness.add("x", { branch: "topic", base: "main" })),
    /exists/,
  );
  await project.queuePlanned(plan("a"), "f", { branch: "topic", commitPerTask: true });
  await project.queuePlanned(plan("b"), "g", { after: "f" });

  project.write("src/a.txt", "mine\n");
  assert.match(await project.loopFaults(), /Cannot move the branch topic/);
  assert.equal(project.read("src/a.txt"), "mine\n");

  await project.git("clean", "--quiet", "--force", "src");
  await project.loopUntilDone("g");
  assert.deepEqual(await subjects(project, "main..feature/g"), ["Earlier", "Build a", "Add f", "Add g"]);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.ok(project.has("specs/f.intoto.jsonl"));
  assert.equal((await project.land()).landings[0].onto, "main");
});

Deno.test("a feature queued from the chosen branch of the one that it follows still waits for it", async () => {
  await using project = await TestProject.create();
  await project.git("switch", "--quiet", "-c", "work");
  await project.queue("first", "--branch", "work");
  await project.queue("second", "--after", "first");
  assert.equal((await project.status("second")).hold_up, "Waiting for feature first");
});
