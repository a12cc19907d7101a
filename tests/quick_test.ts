import assert from "node:assert/strict";
import { join } from "node:path";
import { errorOf, TestEngine } from "./support/engine.ts";
import { PROGRAM, TestProject } from "./support/project.ts";

const FLAGS = ["--id", "f", "--track", "quick", "--allow", "src/", "--forbid", "src/keep.txt"];
const quick = (terms = {}) => ({
  id: "f",
  track: "quick",
  quick: { allow: ["src/"], forbid: ["src/keep.txt"], ...terms },
});
const FILES = { "src/keep.txt": "keep\n", "notes.txt": "notes\n" };

Deno.test("a queued quick task costs two calls and leaves a small record that verifies", async () => {
  await using project = await TestEngine.create({ onDisk: true, files: FILES });
  await project.run("queue", "add", "fix it\n\n```task\nid: x\n```", ...FLAGS, "--check", "sh check.sh");
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log(), ["developer:task", "reviewer:task"]);
  assert.match(project.agent.calls[0].prompt, /src\/; but not src\/keep\.txt/);
  assert.deepEqual(Object.keys((await project.record()).documents), ["plan.md"]);
  assert.deepEqual((await project.verify("feature/f"))[0].bypasses, []);
});

Deno.test("a forbidden path inside an allowed one never ships", async () => {
  await using project = await TestEngine.create({
    files: FILES,
    script: { developer: (call) => void (call.attempt === 1 && call.write("src/keep.txt", "mine\n")) },
  });
  await project.harness.add("fix it", quick());
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/task.txt"]);
});

Deno.test("a quick task with no check, or a path outside the repository, is refused and leaves nothing", async () => {
  await using project = await TestProject.create({ config: null });
  assert.match((await project.try("queue", "add", "x", "--track", "quick")).stderr, /needs a check/);
  assert.match(
    (await project.try("queue", "add", "x", "--track", "quick", "--check", "true", "--allow", "../x")).stderr,
    /outside/,
  );
  assert.match((await project.try("queue", "add", "x", "--check", "true")).stderr, /--track quick/);
  assert.deepEqual(JSON.parse((await project.run("status", "--json")).stdout).features, []);
});

async function inPlace(terms = {}) {
  const project = await TestEngine.create({ onDisk: true, files: FILES });
  project.write("notes.txt", "my own edit\n");
  project.write("scratch.txt", "untracked\n");
  await project.harness.useNew("fix it", undefined, quick(terms));
  project.write("src/a.txt", "fixed\n");
  return project;
}

Deno.test("in place, every later change to a dirty file shows, and a failure can be mended", async (t) => {
  await using project = await inPlace();
  const path = (name) => join(project.root, name);
  const drifts = {
    content: [() => project.write("notes.txt", "more\n"), () => project.write("notes.txt", "my own edit\n")],
    mode: [
      () => Deno.chmodSync(path("scratch.txt"), 0o755),
      () => Deno.chmodSync(path("scratch.txt"), 0o644),
    ],
    name: [
      () => Deno.renameSync(path("scratch.txt"), path("src/s.txt")),
      () => Deno.renameSync(path("src/s.txt"), path("scratch.txt")),
    ],
    link: [() => Deno.symlinkSync("notes.txt", path("link.txt")), () => Deno.removeSync(path("link.txt"))],
    index: [() => project.git("add", "notes.txt"), () => project.git("reset", "--quiet", "notes.txt")],
  };
  for (const [kind, [drift, undo]] of Object.entries(drifts)) {
    await t.step(kind, async () => {
      await drift();
      assert.match(await errorOf(project.complete()), /^refusal.*\[drift\].*(notes|scratch|link)\.txt/);
      await undo();
    });
  }
  for (let failures = 0; failures < 4; failures++) {
    project.write("src/a.txt", `BROKEN ${failures}\n`);
    assert.match(
      await errorOf(project.complete()),
      /exited 1\nsrc\/a\.txt:BROKEN/,
    );
  }
  project.write("src/a.txt", "fixed\n");
  const head = await project.git("rev-parse", "HEAD");
  assert.match((await project.run("complete", "--note", "All tests pass")).stdout, /nothing was committed/);

  assert.deepEqual([await project.git("rev-parse", "HEAD"), await project.git("branch", "--show-current")], [
    head,
    "main",
  ]);
  assert.match(project.read("specs/f/OUTCOME.md"), /Self-reported[^]*All tests pass/);
  assert.equal(project.has("specs/_active.json"), false);
  assert.match(await errorOf(project.feature().amend({ reason: "more", checks: ["true"] })), /is completed/);
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("in place, a commit holds the task's changes and none of the user's", async () => {
  await using project = await inPlace();
  await project.run("complete", "--commit");
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  assert.equal(await project.git("status", "--porcelain"), " M notes.txt\n?? scratch.txt");
  assert.match(JSON.stringify(await project.verify()), /No reviewer saw the whole change/);
});

Deno.test("in place, terms or files that change under the checks void them", async () => {
  await using project = await inPlace({
    checks: ["test ! -f src/once || { rm src/once; echo x >> notes.txt; }"],
  });
  project.write("src/once", "");
  assert.match(await errorOf(project.complete()), /changed while the checks ran/);
  project.write("notes.txt", "my own edit\n");
  project.edit("specs/f/plan.md", "src/keep.txt", "src/other.txt");
  assert.match(await errorOf(project.complete()), /terms were changed: plan/);
});

Deno.test("in place, the hooks hold the session to the task's paths and commands", async () => {
  await using project = await TestProject.create({ files: FILES });
  await project.run("use", "--new", "fix it", ...FLAGS, "--forbid-command", "npm publish");
  const ruling = async (tool_name, tool_input) => {
    const payload = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      cwd: project.root,
      tool_name,
      tool_input,
    };
    const options = { env: { CLAUDE_PROJECT_DIR: project.root }, stdin: JSON.stringify(payload) };
    return (await project.exec([PROGRAM, "hook", "pre-tool-use"], options)).stdout;
  };
  const write = (path) => ruling("Write", { file_path: join(project.root, path) });
  await project.exec([PROGRAM, "use", "f"], { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "s" } });
  assert.equal(await write("src/b.txt"), "");
  assert.match(await write("src/keep.txt"), /deny/);
  assert.match(await write("lib/x.txt"), /agent-harness amend f/);
  assert.match(await ruling("Bash", { command: "cd src && npm publish" }), /may not run/);
  await project.try("amend", "f", "It needs a helper", "--allow", "lib/");
  await project.run("approve", "f");
  assert.equal(await write("lib/x.txt"), "");
});

Deno.test("in place, a person's note reaches the agent, and a file that it takes back leaves the commit", async () => {
  await using project = await inPlace();
  project.write("src/b.txt", "spare\n");
  project.write(".git/hooks/pre-commit", "#!/bin/sh\ntest ! -f src/b.txt\n");
  Deno.chmodSync(join(project.root, ".git/hooks/pre-commit"), 0o755);
  assert.match((await project.try("complete", "--commit")).stderr, /commit hook refused/);
  await project.feature().revise("Drop b");
  assert.match((await project.try("complete", "--commit")).stderr, /A person asks: Drop b/);
  Deno.removeSync(join(project.root, "src/b.txt"));
  await project.run("complete", "--commit");
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
});
