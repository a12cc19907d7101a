// Repositories as release 0.1.0 left them, opened by this build.
import assert from "node:assert/strict";
import { restore } from "./released/archive.ts";
import { FILES, SCRIPT } from "./released/sample.ts";

const json = async (project, ...args) => JSON.parse((await project.run(...args, "--json")).stdout);
const developed = (project) => project.agent.log().filter((call) => call.startsWith("developer"));
const drafted = (project) =>
  project.agent.log().filter((call) => /^(interviewer|researcher|planner)/.test(call));

/** Has status, metrics and trace read the feature, and each find all of its calls. */
async function assertOpens(project, expected, calls) {
  const { features, errors } = await json(project, "status");
  assert.deepEqual(errors, []);
  assert.equal(features.length, 1);
  const [{ id, status, stage, approved, tasks, spend }] = features;
  const states = tasks.map((task) => `${task.id} ${task.status}`);
  assert.deepEqual({ id, status, stage, approved, tasks: states }, { id: "f", ...expected });
  assert.equal(spend.calls, calls);
  assert.equal((await json(project, "metrics", "f")).spend.calls, calls);
  const { traces } = await json(project, "trace", "show", "f");
  assert.equal(traces.flatMap(({ spans }) => spans).filter(({ kind }) => kind === "call").length, calls);
}

/** The revision verifies, and holds both tasks' files. */
async function assertDelivered(project, revision, attemptOfB = 1) {
  await project.run("verify", "feature/f");
  assert.equal(await project.git("show", `${revision}:src/a.txt`), "f a, attempt 1");
  assert.equal(await project.git("show", `${revision}:src/b.txt`), `f b, attempt ${attemptOfB}`);
  assert.equal(await project.git("status", "--porcelain"), "");
}

Deno.test("a feature that the release queued runs to a commit", async () => {
  await using project = await restore("queued", SCRIPT);
  await assertOpens(project, { status: "pending", stage: "discovery", approved: false, tasks: [] }, 0);
  await project.loopUntilDone();
  await assertDelivered(project, "feature/f");
});

Deno.test("a plan that the release left for approval waits for it, and is then built as it stands", async () => {
  await using project = await restore("awaiting_approval", SCRIPT);
  const tasks = ["a pending", "b pending"];
  await assertOpens(project, { status: "parked", stage: "approval", approved: false, tasks }, 3);
  await project.run("loop");
  assert.deepEqual(project.agent.log(), []);
  await project.run("approve", "f");
  await project.loopUntilDone();
  assert.deepEqual(drafted(project), []);
  await assertDelivered(project, "feature/f");
});

Deno.test("a feature that the release parked half-way keeps its approval and its work", async () => {
  let found;
  await using project = await restore("parked", {
    developer(call) {
      found = { b: call.read("src/b.txt"), prompt: call.prompt };
    },
  });
  const tasks = ["a done", "b escalate"];
  await assertOpens(project, { status: "parked", stage: "tasks", approved: true, tasks }, 7);
  assert.match((await project.status()).question.question, /Which b\?/);
  assert.match((await project.run("regress", "list")).stdout, /f\/b\.1/);

  // A person approved it, so a lapsed approval would park it again.
  assert.equal((await json(project, "answer", "f", "the second letter")).approved, true);
  await project.loopUntilDone();
  assert.deepEqual(developed(project), ["developer:b"]);
  assert.deepEqual(drafted(project), []);
  assert.ok(!project.agent.log().includes("reviewer:a"));
  assert.equal(found.b, "f b, attempt 1\n");
  assert.match(found.prompt, /the second letter/);
  await assertDelivered(project, "feature/f", 2);
});

async function assertLands(project) {
  const commit = await project.git("rev-parse", "feature/f");
  await project.run("land", "f");
  await project.git("merge-base", "--is-ancestor", commit, "main");
  await assertDelivered(project, "main");
  assert.equal(JSON.parse(project.read("package.json")).version, "1.1.0");
  assert.equal(project.read("CHANGELOG.md").match(/^## .*1\.1\.0/gm).length, 1);
  assert.ok((await project.status()).landed);
  assert.deepEqual(developed(project), []);
}

Deno.test("a commit that the release made verifies, with its proof, and lands with its version", async () => {
  await using project = await restore("committed");
  const tasks = ["a done", "b done", "integration done"];
  await assertOpens(project, { status: "done", stage: "committed", approved: true, tasks }, 8);
  assert.equal((await project.status()).commit, await project.git("rev-parse", "feature/f"));
  assert.match((await project.run("verify", "feature/f", "--rerun")).stdout, /AC1/);
  await assertLands(project);
});

Deno.test("a commit that the release made lands on a main that has moved", async () => {
  await using project = await restore("committed");
  project.write("NOTES.md", "Later\n");
  await project.commitAll("Add notes");
  await assertLands(project);
  assert.equal(await project.git("show", "main:NOTES.md"), "Later");
});

/** The codes of doctor's findings. Others than these may warn of what the machine lacks. */
async function faultsOfInstallation(project) {
  const { findings } = JSON.parse((await project.try("doctor", "--json")).stdout);
  const codes = findings.map(({ code }) => code);
  assert.ok(codes.includes("installed") && codes.includes("hook_ran"), codes.join());
  return findings.filter(({ severity, code }) => severity === "error" || /_(modified|stale)$/.test(code))
    .map(({ code }) => code);
}

async function assertUninstalls(project) {
  await project.run("uninstall", "--yes");
  for (const path of ["CLAUDE.md", ".claude/settings.json"]) assert.equal(project.read(path), FILES[path]);
  assert.equal(await project.git("status", "--porcelain"), "");
}

Deno.test("doctor finds what the release installed stale at worst", async () => {
  await using project = await restore("installed");
  assert.deepEqual((await faultsOfInstallation(project)).filter((code) => code !== "templates_stale"), []);
});

Deno.test("what the release installed still fires its hooks, and is uninstalled without a trace", async () => {
  await using project = await restore("installed");
  assert.ok(!(await faultsOfInstallation(project)).includes("files_modified"));
  await assertUninstalls(project);
});

Deno.test("init upgrades what the release installed, and keeps the user's own text", async () => {
  await using project = await restore("installed");
  await project.run("init", "--yes");
  assert.deepEqual(await faultsOfInstallation(project), []);
  assert.deepEqual((await json(project, "detect")).changes, []);
  assert.match(project.read("CLAUDE.md"), /^# Our own notes$/m);
  await assertUninstalls(project);
});
