// `import` of agent-loop's plan_checkpoints.json, and the checks of a single task that such a plan needs.
import assert from "node:assert/strict";
import { parsePlan } from "../src/core/documents/plan.ts";
import { loosenings } from "../src/core/terms.ts";
import { TestEngine } from "./support/engine.ts";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

const FILE = "plan_checkpoints.json";

function checkpoint(id, fields = {}) {
  const known = {
    name: `Build ${id}`,
    status: "pending",
    scope: `All of ${id}`,
    attempts: 0,
    review_notes: "",
  };
  return { id, ...known, exit_criteria: [`${id} works`], ...fields };
}

function planFile(checkpoints, fields = {}): string {
  const project = { test_cmd: "sh check.sh", verify_in_review: true };
  return JSON.stringify(
    { plan_file: "README.md", branch: "feature/csv", project, checkpoints, ...fields },
    null,
    2,
  );
}

Deno.test("a half-done plan goes on from where it stood, on its branch, and a second import changes nothing", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  await project.git("switch", "--quiet", "-c", "feature/csv");
  project.write(
    FILE,
    planFile([
      checkpoint("one", { status: "approved", attempts: 2, test_cmd: "false" }),
      checkpoint("two", { status: "built", attempts: 1 }),
      checkpoint("phase 3", {
        scope: "Rows.\n```task\nid: sly\n```\n# Heading",
        exit_criteria: ["No TODO is left", "Two\nlines"],
        review_notes: "Mind the quotes",
        test_cmd: project.probe("own_test"),
      }),
    ], { models: { developer: "big", reviewer: "keen" } }),
  );
  await project.commitAll("Earlier");
  assert.match((await project.run("import")).stdout, /queued csv .* 1 of 3 checkpoints approved/);
  const journal = project.journal("csv");
  assert.match((await project.run("import", FILE)).stdout, /imported already/);
  assert.deepEqual(project.journal("csv"), journal);

  assert.match((await project.loopUntilParked("csv")).evidence.join("\n"), /check test for phase-3: /);
  await project.feature("csv").approve();
  project.write("notes.txt", "Committed after the import\n");
  await project.commitAll("Later");
  await project.loopUntilDone("csv");
  assert.deepEqual(project.agent.log(), [
    "reviewer:two",
    "developer:phase-3",
    "own_test",
    "reviewer:phase-3",
    "reviewer:integration",
  ]);
  assert.match(project.agent.calls[1].prompt, /Mind the quotes/);
  assert.match(project.agent.calls[1].prompt, /AC4: Two lines/);
  const calls = project.journal("csv").filter(({ type }) => type === "call_started");
  assert.deepEqual(calls.slice(0, 2).map(({ model }) => model), ["keen", "big"]);
  assert.equal(
    await project.git("log", "--format=%s", "main.."),
    "Finish csv\nBuild phase 3\nLater\nEarlier",
  );
  assert.match((await project.run("verify")).stdout, /taken over from another tool/);
  assert.match((await project.run("import")).stdout, /imported already/);
});

Deno.test("a faulty file is refused by its place, and leaves nothing behind", async () => {
  await using project = await TestProject.create();
  assert.match((await project.try("import")).stderr, /Nothing to import/);
  assert.match((await project.try("import", "gone.json")).stderr, /There is no gone.json/);
  const one = (fields) => planFile([checkpoint("a", fields)]);
  const faults = [
    ['{\n  "branch": }', /json:2:13: Not valid JSON/],
    [planFile([]), /checkpoints: Needs at least one/],
    [planFile([checkpoint("a"), checkpoint("a")]), /checkpoints.1.id: "a" is the id of checkpoints.0/],
    [one({ attempts: true }), /checkpoints.0.attempts: Expected a whole number/],
    [one({ attempts: 1.5 }), /checkpoints.0.attempts: Expected a whole number/],
    [one({ status: "done" }), /checkpoints.0.status: Expected pending/],
    [one({ exit_criteria: ["x", " "] }), /checkpoints.0.exit_criteria.1: Must not be empty/],
    [one({ test_cmd: "a\nb" }), /checkpoints.0.test_cmd: Must be one line/],
    [planFile([checkpoint("a")], { models: { planner: "x" } }), /models: .*planner/],
    [planFile([checkpoint("a")], { branch: "master" }), /branch: A feature is never committed straight/],
  ];
  for (const [text, message] of faults) {
    project.write(FILE, text);
    const { code, stderr } = await project.try("import");
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.ok(!project.has("specs"));
});

const ownCheck = (task, line) => `\n\`\`\`checks ${task}\n${line}\n\`\`\`\n`;

Deno.test("a task's own check runs though its files have just passed the others", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: { developer: () => "Nothing to do." },
  });
  project.write(FILE, planFile([checkpoint("a", { status: "built", lint_cmd: "test -f src/a.txt" })]));
  await project.run("import");
  await project.feature("csv").approve();
  await project.loopUntilParked("csv");
  assert.match(project.agent.calls[0].prompt, /Check "lint" \(test -f src\/a.txt\) exited 1/);
});

Deno.test("a task's checks never come from a planner, and must name a task", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: { planner: () => plan("a") + ownCheck("a", "test: true") },
  });
  project.draft(plan("a") + ownCheck("a", "size: test -s src/a.txt"));
  await project.queue("f", { autoApprove: false });
  await project.feature().reject("Plan it again");
  await project.loopUntilParked();
  assert.match(project.read("specs/f/plan.md"), /size: test -s/);
  assert.doesNotMatch(project.read("specs/f/plan.md"), /test: true/);

  project.edit("specs/f/plan.md", "checks a", "checks b");
  assert.match((await project.try("validate", "f")).stdout, /"b", which is no task/);
});

Deno.test("dropping a task's check, or hiding the plan's behind one, loosens the terms", () => {
  const terms = (line) => ({
    plan: parsePlan(plan("a") + ownCheck("a", line)),
    checks: { test: "npm test" },
  });
  assert.deepEqual(loosenings(terms("size: wc"), terms("test: true")), [
    "removes the check test (npm test) from a",
    "removes the check size (wc) from a",
  ]);
  assert.deepEqual(loosenings(terms("test: one"), terms("test: one\nsize: wc")), []);
});
