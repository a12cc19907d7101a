import assert from "node:assert/strict";
import { errorOf, TestEngine } from "./support/engine.ts";
import { plan } from "./support/scripted_agent.ts";

const developerCalls = (project) => project.agent.log().filter((call) => call.startsWith("developer"));

/** Task a has passed, and task b waits on a question. */
async function halfDone(options = {}) {
  const project = await TestEngine.create({
    ...options,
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
  await using project = await halfDone({ onDisk: true });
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
  await project.feature().answer("Left");
  await project.loopUntilDone();
  assert.deepEqual(developerCalls(project), ["developer:a", "developer:b", "developer:b"]);
  assert.match(
    project.agent.callsOf("developer").at(-1).prompt,
    /both: test -f[^]*Leave the docs for later/,
  );
  await project.verify("feature/f");
});

Deno.test("an amendment that loosens the terms changes nothing until a person approves the difference", async () => {
  await using project = await halfDone({ onDisk: true });
  const before = project.read("specs/f/plan.md");
  const amend = (terms) => project.feature().amend({ reason: "It would be easier", ...terms });
  const loosenings = [
    [{ checks: ["test: true"] }, /removes the check test/],
    [{ checks: ["test: true", "kept: sh check.sh"] }, /removes the check test/],
    [{ task: "a", allow: ["docs/"] }, /lifts the ban on test changes/],
    [{ task: "b", only: ["src/*"] }, /lets b change src\/\*/],
  ];
  for (const [terms, expected] of loosenings) {
    const { version, loosens } = await amend(terms);
    assert.equal(version, null);
    assert.match(loosens.join("\n"), expected);
  }
  const typed = (...flags) => project.try("amend", "f", "It would be easier", ...flags);
  const { code, stdout } = await typed("--task", "b", "--test-changes", "src/b.txt");
  assert.equal(code, 1);
  assert.match(stdout, /lifts the ban on test changes/);
  assert.match((await typed("--drop-check", "test")).stderr, /a person's to remove/);
  assert.match((await amend({ task: "b", allow: ["lib/"] })).loosens.join(), /lets b change lib\//);
  assert.match(await errorOf(amend({ task: "a", only: ["docs/"] })), /Finished work.*src\/a\.txt/);
  assert.equal(project.read("specs/f/plan.md"), before);
  assert.match(await project.feature().difference(), /^\+ {2}- lib\/$/m);

  await project.feature().approve();
  await project.loopUntilDone();
  const [{ bypasses }] = await project.verify("feature/f");
  assert.match(bypasses.map(({ detail }) => detail).join("\n"), /^Amendment 1 lets b change lib\//m);
});

Deno.test("a finished task is reopened only if the change touches what it was asked to do", async () => {
  await using project = await halfDone();
  project.edit("specs/f/plan.md", "## Build a\n", "## Build a\n\nIt must also be polite.\n");
  await project.feature().approve();
  await project.loopUntilDone();
  assert.deepEqual(developerCalls(project), ["developer:a", "developer:b", "developer:a", "developer:b"]);
});

const EXTRA = ["lib/one.txt", "lib/two, too.txt", "lib/[id].txt"];

Deno.test("a task that wrote three unplanned files makes one request, and is not paid for again", async () => {
  await using project = await TestEngine.create({
    script: { developer: (call) => EXTRA.forEach((path) => call.write(path, "needed\n")) },
  });
  await project.queuePlanned();
  const { question, next } = await project.loopUntilParked();
  for (const path of EXTRA) assert.ok(question.includes(path), question);
  assert.match(next, /agent-harness approve f/);
  await project.feature().approve();
  await project.loopUntilDone();
  assert.deepEqual(developerCalls(project), ["developer:a"]);
  assert.deepEqual(await project.committedFiles(), [...EXTRA, "src/a.txt"].sort());
});

Deno.test("a task that asks for files goes on from its work once they are granted, or without them", async () => {
  await using project = await TestEngine.create({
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
  await project.feature().approve();
  await project.loopUntilParked();
  await project.feature().reject("One file is enough");
  await project.loopUntilDone();
  assert.match(project.agent.calls[2].prompt, /No\. One file is enough/);
  assert.equal(await project.git("show", "feature/f:lib/x.txt"), "half");
});
