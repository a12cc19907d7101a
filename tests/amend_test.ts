import assert from "node:assert/strict";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

const developerCalls = (project) => project.agent.log().filter((call) => call.startsWith("developer"));

/** Task a has passed, and task b waits on a question. */
async function halfDone() {
  const project = await TestProject.create({
    script: {
      developer: ({ task, attempt }) => task === "b" && attempt === 1 ? "BLOCKED: Which way?" : undefined,
    },
  });
  await project.queuePlanned(
    plan("a", { id: "b", footprint: ["src/b.txt", "docs/"], test_changes: "forbidden" }),
  );
  await project.loopUntilParked();
  return project;
}

Deno.test("an amendment that adds a check and narrows a task needs nobody, and keeps finished work", async () => {
  await using project = await halfDone();
  await project.run(
    "amend",
    "f",
    "Leave the docs for later",
    "--task",
    "b",
    "--only",
    "src/b.txt",
    "--check",
    "both: test -f src/b.txt",
  );
  assert.equal((await project.status()).approved, true);
  await project.run("answer", "f", "Left");
  await project.loopUntilDone();
  assert.deepEqual(developerCalls(project), ["developer:a", "developer:b", "developer:b"]);
  assert.match(
    project.agent.calls.findLast(({ role }) => role === "developer").prompt,
    /both: test -f[^]*Leave the docs for later/,
  );
  await project.run("verify", "feature/f");
});

Deno.test("an amendment that loosens the terms changes nothing until a person approves the difference", async () => {
  await using project = await halfDone();
  const before = project.read("specs/f/plan.md");
  const loosenings = [
    [["--check", "test: true"], /removes the check test/],
    [["--check", "test: true", "--check", "kept: sh check.sh"], /removes the check test/],
    [["--task", "a", "--allow", "docs/"], /lifts the ban on test changes/],
    [["--task", "b", "--test-changes", "src/b.txt"], /lifts the ban on test changes/],
    [["--task", "b", "--only", "src/*"], /lets b change src\/\*/],
    [["--task", "b", "--allow", "lib/"], /lets b change lib\//],
  ];
  for (const [flags, expected] of loosenings) {
    const { code, stdout } = await project.try("amend", "f", "It would be easier", ...flags);
    assert.deepEqual([code, project.read("specs/f/plan.md")], [1, before]);
    assert.match(stdout, expected);
  }
  assert.match(
    (await project.try("amend", "f", "No tests", "--drop-check", "test")).stderr,
    /a person's to remove/,
  );
  assert.match(
    (await project.try("amend", "f", "Less", "--task", "a", "--only", "docs/")).stderr,
    /Finished work.*src\/a\.txt/,
  );
  assert.match((await project.status()).difference, /^\+ {2}- lib\/$/m);

  await project.run("approve", "f");
  await project.loopUntilDone();
  assert.match((await project.run("verify", "feature/f")).stdout, /bypass: Amendment 1 lets b change lib\//);
});

Deno.test("a finished task is reopened only if the change touches what it was asked to do", async () => {
  await using project = await halfDone();
  project.edit("specs/f/plan.md", "## Build a\n", "## Build a\n\nIt must also be polite.\n");
  await project.run("approve", "f");
  await project.loopUntilDone();
  assert.deepEqual(developerCalls(project), ["developer:a", "developer:b", "developer:a", "developer:b"]);
});

const EXTRA = ["lib/one.txt", "lib/two, too.txt", "lib/[id].txt"];

Deno.test("a task that wrote three unplanned files makes one request, and is not paid for again", async () => {
  await using project = await TestProject.create({
    script: { developer: (call) => EXTRA.forEach((path) => call.write(path, "needed\n")) },
  });
  await project.queuePlanned();
  const { question, next } = await project.loopUntilParked();
  for (const path of EXTRA) assert.ok(question.includes(path), question);
  assert.match(next, /agent-harness approve f/);
  await project.run("approve", "f");
  await project.loopUntilDone();
  assert.deepEqual(developerCalls(project), ["developer:a"]);
  assert.deepEqual(await project.committedFiles(), [...EXTRA, "src/a.txt"].sort());
});

Deno.test("a task that asks for files goes on from its work once they are granted, or without them", async () => {
  await using project = await TestProject.create({
    script: {
      developer(call) {
        if (call.attempt === 1) call.write("src/a.txt", "half\n");
        if (call.attempt < 3) {
          return `WIDEN: ${call.attempt === 1 ? "`lib/x.txt`, harness.config.json" : "lib/"}`;
        }
        call.write("lib/x.txt", call.read("src/a.txt"));
        return "Done.";
      },
    },
  });
  await project.queuePlanned();
  assert.deepEqual((await project.loopUntilParked()).evidence, ["Approving lets a change lib/x.txt"]);
  await project.run("approve", "f");
  await project.loopUntilParked();
  await project.run("reject", "f", "One file is enough");
  await project.loopUntilDone();
  assert.match(project.agent.calls[2].prompt, /No\. One file is enough/);
  assert.equal(await project.git("show", "feature/f:lib/x.txt"), "half");
});
