// The queue, the loop's flags, and work that runs side by side.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { TestEngine } from "./support/engine.ts";
import { PROGRAM, TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

const queued = (project: TestProject) => JSON.parse(project.read("specs/_queue.json")).features;
const jsonLines = (text: string) => text.trim().split("\n").map((line) => JSON.parse(line));

/** Holds each caller until `count` have come, which they can only do if they overlap. */
function meeting(count: number): () => Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  return () => {
    if (--count === 0) resolve();
    return promise;
  };
}

Deno.test("twenty adds at once lose nothing, and alike requests get distinct, valid branch names", async () => {
  await using project = await TestProject.create();
  const requests = Array.from(
    { length: 20 },
    (_, n) => n % 2 ? `${"long ".repeat(15)}${n}` : "注文の取消".repeat(n + 1),
  );
  await Promise.all(requests.map((request) => project.run("queue", "add", request)));
  assert.deepEqual(queued(project).map(({ description }) => description).sort(), requests.toSorted());
  const ids = new Set<string>(queued(project).map(({ id }) => id));
  assert.equal(ids.size, 20);
  for (const id of ids) await project.git("check-ref-format", `refs/heads/feature/${id}`);
});

Deno.test("a queue file with a syntax error is refused with the position, and never replaced", async () => {
  await using project = await TestProject.create();
  const broken = '{\n  "features": [\n    { "id": "a" "description": "b" }\n';
  project.write("specs/_queue.json", broken);
  for (const args of [["queue", "add", "more"], ["queue", "pause"], ["loop"]]) {
    const { code, stderr } = await project.try(...args);
    assert.equal(code, 2);
    assert.match(stderr, /specs\/_queue\.json:3:17/);
  }
  assert.equal(project.read("specs/_queue.json"), broken);
});

Deno.test("two loops run each feature once, and one that is added during the run too", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  const bothLoops = meeting(2);
  project.agent.script.developer = async ({ feature }) => {
    if (feature === "one") await project.queuePlanned(plan("a"), "late");
    await bothLoops();
  };
  for (const id of ["one", "two"]) await project.queuePlanned(plan("a"), id);
  await Promise.all([project.run("loop"), project.run("loop")]);
  assert.deepEqual(queued(project).map(({ status }) => status), ["done", "done", "done"]);
  assert.equal(project.agent.calls.length, 9);
});

Deno.test("--dry-run changes nothing, move sets the order, and --once --json runs and reports one feature", async () => {
  await using project = await TestEngine.create({ onDisk: true, files: { "sub/file": "" } });
  await project.queue("first");
  project.draft(plan("a"), "urgent");
  await project.queue("urgent", { autoApprove: false });
  await project.run("queue", "move", "urgent", "1");
  const before = project.journal("urgent");
  assert.match((await project.run("loop", "--dry-run")).stdout, /^urgent: .*\nfirst: .*baseline/);
  assert.deepEqual([project.journal("urgent"), project.agent.calls], [before, []]);

  const { code, stdout } = await project.exec([PROGRAM, "loop", "--once", "--json", "--auto-approve"], {
    cwd: join(project.root, "sub"),
  });
  assert.equal(code, 0);
  const lines = jsonLines(stdout);
  const entries = project.journal("urgent").slice(before.length).map((entry) => ({
    feature: "urgent",
    ...entry,
  }));
  assert.deepEqual(lines.slice(0, -1), entries);
  assert.deepEqual(lines.at(-1).features.map(({ status }) => status), ["done", "pending"]);
});

Deno.test("a paused queue starts nothing; paused during a run, the loop waits for resume", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  await project.run("queue", "pause");
  assert.equal(await project.git("status", "--porcelain"), "");
  await project.queuePlanned();
  assert.match((await project.run("loop")).stdout, /paused/);
  assert.match((await project.run("loop", "--dry-run")).stdout, /^The queue is paused/);
  assert.match((await project.run("status")).stdout, /queue resume\n$/);
  assert.match((await project.run("status", "f")).stdout, /queue resume\n$/);
  await project.run("queue", "resume");
  assert.deepEqual(project.agent.calls, []);

  project.agent.script.developer = async () => void await project.run("queue", "pause");
  const loop = project.spawn([PROGRAM, "loop"], { stdout: "null" });
  let [heard, whilePaused] = ["", undefined];
  for await (const text of loop.stderr.pipeThrough(new TextDecoderStream())) {
    if (whilePaused || !(heard += text).includes("paused")) continue;
    whilePaused = [(await project.status()).status, project.agent.log()];
    await project.run("queue", "resume");
  }
  assert.equal((await loop.status).code, 0);
  assert.deepEqual(whilePaused, ["running", ["developer:a"]]);
  assert.equal(queued(project)[0].status, "done");
});

Deno.test("independent tasks overlap, no check sees a sibling's edit, and the set-up runs once", async () => {
  await using project = await TestEngine.create();
  project.configure({
    checks: { test: project.probe("check") },
    workspace: { setup: project.probe("setup") },
  });
  const [writing, checking] = [meeting(2), meeting(2)];
  const seen: string[] = [];
  project.agent.script.developer = ({ task }) => task === "c" ? undefined : writing();
  project.agent.script.check = async ({ cwd }) => {
    const names = ["a", "b", "c"].filter((name) => existsSync(join(cwd, `src/${name}.txt`))).join("");
    seen.push(names);
    if (names.length === 1) await checking();
  };
  await project.queuePlanned(
    plan({ id: "a", produces: ["x"] }, { id: "b", produces: ["y"] }, { id: "c", consumes: ["x", "y"] }),
  );
  await project.loop({ parallel: 2 });
  assert.deepEqual(seen.sort(), ["", "a", "abc", "b"]);
  assert.equal(project.agent.log().filter((role) => role === "setup").length, 1);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt", "src/c.txt"]);
});

Deno.test("independent features overlap, and one queued --after another starts from its commit", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    fakeChecks: true,
    config: { loop: { parallel: 3 } },
  });
  const together = meeting(2);
  project.agent.script.developer = () => together();
  await project.queuePlanned(plan("a"), "one");
  project.draft(plan("b"), "sequel");
  await project.run("queue", "add", "more", "--id", "sequel", "--auto-approve", "--after", "one");
  await project.queuePlanned(plan("c"), "other");
  const forecast = await project.run("loop", "--dry-run", "--reviewer", "codex");
  assert.match(forecast.stdout, /^sequel: .* since it waits for one$/m);
  assert.match(forecast.stderr, /would stop at once. Cannot run the reviewer/);
  await project.loop();
  assert.equal(
    await project.git("rev-parse", "feature/sequel^"),
    await project.git("rev-parse", "feature/one"),
  );
  assert.deepEqual(await project.committedFiles("other"), ["src/c.txt"]);
  await project.git("merge", "--no-edit", "feature/sequel", "feature/other");
  assert.equal(await project.git("status", "--porcelain"), "");
});
