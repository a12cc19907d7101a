// Plans, their approval, and the other decisions that are a person's.
import assert from "node:assert/strict";
import { errorOf, TestEngine } from "./support/engine.ts";
import { TestProject } from "./support/project.ts";
import { discovery, fail, plan } from "./support/scripted_agent.ts";

const readJson = (project: TestEngine, path: string) => JSON.parse(project.read(path));

Deno.test("a plan waits for a person, who can send it back and then sign it", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: { planner: ({ attempt }) => plan(attempt === 1 ? "a" : "b") },
  });
  await project.queue("f", { autoApprove: false });
  assert.match(await errorOf(project.feature().approve()), /^refusal/, "there is no plan yet");
  const { terminal, evidence } = await project.loopUntilParked();
  assert.deepEqual([terminal, evidence], ["needs_approval", [
    "task a: src/a.txt",
    "check test: sh check.sh",
    "AC1: The feature works\n  judged by review",
  ]]);

  await project.feature().reject("Call it b");
  await project.loopUntilParked();
  assert.match(project.agent.calls[3].prompt, /Call it b/);
  await project.run("approve", "f", "--approver", "Lead", "--budget", "90,000");
  const { approver, budget, auto } = readJson(project, "specs/f/approvals.json");
  assert.deepEqual([approver, budget, auto], ["Lead", 90_000, false]);

  // An editor or a checkout may change the line ends.
  project.write("specs/f/plan.md", `\uFEFF${project.read("specs/f/plan.md").replaceAll("\n", "\r\n")}`);
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/b.txt"]);
  assert.match(await errorOf(project.feature().answer("Too late")), /^refusal/);
});

Deno.test("--force overrides the requirements gate on the record, but not a plan that cannot run", async () => {
  await using project = await TestEngine.create({ fakeChecks: true, onDisk: true });
  project.draft(plan({ id: "a", consumes: ["missing"] }));
  project.write("specs/f/discovery.md", discovery(["It works", "It is fast"], "\nThe limit is TBD.\n"));
  assert.match(await errorOf(project.feature().approve({ force: true })), /^refusal/);
  project.write("specs/f/plan.md", plan("a"));
  assert.match(
    await errorOf(project.feature().approve()),
    /^refusal[^]*discovery\.md:\d+: Still open.*\[R1\]\n.*No task satisfies AC2 \[R4\].*--force/,
  );
  await project.run("approve", "f", "--force");
  assert.equal(readJson(project, "specs/f/approvals.json").forced_override.length, 2);
  await project.loopUntilDone();
});

Deno.test("validate refuses a faulty plan with the line, and passes talk of a todo list", async () => {
  await using project = await TestProject.create();
  const faulty = {
    twice: [plan("a", "a"), "id: a"],
    cycle: [
      plan({ id: "a", produces: ["x"], consumes: ["y"] }, { id: "b", produces: ["y"], consumes: ["x"] }),
      "consumes",
    ],
    unproduced: [plan({ id: "a", consumes: ["x"] }), "consumes"],
    empty: [plan({ id: "a", footprint: [] }), "footprint"],
    outside: [plan({ id: "a", footprint: ["../a.txt"] }), "footprint"],
    invented: [plan({ id: "a", satisfies: ["AC1", "AC7"] }), "satisfies"],
  };
  for (const [id, [text]] of Object.entries(faulty)) project.draft(text, id);
  project.draft(plan("a"), "fine");
  const typed = discovery(["A todo list shows each `TODO` comment"]).replace("- AC1:", "* **AC1**:")
    .replace("Edge Cases", "EDGE CASES");
  project.write("specs/fine/discovery.md", `\uFEFF${typed.replaceAll("\n", "\r\n")}`);

  const { code, stdout } = await project.try("validate", "--json");
  assert.equal(code, 1);
  const problems = Object.fromEntries(JSON.parse(stdout).features.map(({ id, problems }) => [id, problems]));
  assert.deepEqual(problems.fine, []);
  for (const [id, [text, key]] of Object.entries(faulty)) {
    assert.ok(text.split("\n")[problems[id][0].line - 1].startsWith(key), JSON.stringify(problems[id]));
  }
  assert.equal(
    await project.git("status", "--porcelain", "--ignored"),
    "?? specs/",
    "a look changes nothing",
  );
});

Deno.test("each way of writing a footprint means what its author meant, and overlaps run in plan order", async () => {
  const writes = {
    z: ["a.js", "lib/deep/x.js", "app/[id]/page.tsx", "win/a.js", "docs/guide/intro.md"],
    a: ["lib/deep/x.js"],
  };
  await using project = await TestEngine.create({
    fakeChecks: true,
    script: {
      developer(call) {
        for (const path of writes[call.task]) {
          call.write(path, call.task === "a" ? `${call.read(path)}a` : "z");
        }
        return "Done.";
      },
    },
  });
  const footprint = ["./a.js", "lib/**/*.js", "app/[id]/page.tsx", "win\\a.js", "docs"];
  await project.queuePlanned(
    plan({ id: "z", footprint }, { id: "a", footprint: writes.a }).replace("docs]", "docs] # and no more"),
  );
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), writes.z.toSorted());
  assert.equal(await project.git("show", "feature/f:lib/deep/x.js"), "za");
});

Deno.test("each developer gets only its slice", async () => {
  await using project = await TestEngine.create({ fakeChecks: true });
  project.draft(plan(
    { id: "a", agent: "specialist-database", produces: ["schema"] },
    { id: "b", agent: "specialist-frontend", satisfies: ["AC2"] },
  ));
  project.write("specs/f/discovery.md", discovery(["Rows are kept", "A button shows"]));
  project.write("specs/f/contracts/schema.md", "One new column\n");
  project.write(
    "specs/f/context-pack.md",
    "## Area: database\nUses SQLite\n\n## Area: frontend\nUses Preact\n",
  );
  await project.queue();
  await project.loopUntilDone();
  const slices = project.agent.callsOf("developer")
    .map(({ prompt }) => prompt.match(/Rows are kept|A button shows|One new column|SQLite|Preact/g));
  assert.deepEqual(slices, [["SQLite", "Rows are kept", "One new column"], ["Preact", "A button shows"]]);
});

Deno.test("a criterion added after two of four tasks lapses the approval and keeps the finished work", async () => {
  await using project = await TestEngine.create({ fakeChecks: true, onDisk: true });
  project.draft(plan("a", "b", "c", "d"));
  project.agent.script.reviewer = ({ task }) => {
    if (task !== "b") return;
    project.edit("specs/f/discovery.md", /$/, "- AC2: It is logged\n");
    project.write("specs/f/plan.md", plan("a", "b", "c", { id: "d", satisfies: ["AC2"] }));
  };
  await project.feature().approve();
  assert.deepEqual((await project.loopUntilParked()).reasons, ["approval_lapsed"]);
  assert.match((await project.run("status", "f")).stdout, /a +done[^]*b +done[^]*\+- AC2: It is logged/);
  await project.feature().approve();
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log().filter((call) => call.startsWith("developer")).length, 4);
  assert.equal((await project.committedFiles()).length, 4);
});

Deno.test("a check that is added and approved during a run has to pass before the commit", async () => {
  await using project = await TestEngine.create();
  const checks = { test: project.probe("check") };
  project.configure({ checks });
  project.agent.script.check = async () => {
    if (project.agent.calls.length !== 3) return;
    project.configure({ checks: { ...checks, strict: "! grep -s 'attempt 1' src/a.txt" } });
    await project.feature().approve();
  };
  await project.queuePlanned();
  await project.loop({ once: true });
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "f a, attempt 2");
});

Deno.test("work that was parked does not undo a task that a revised plan puts before it", async () => {
  await using project = await TestEngine.create({
    fakeChecks: true,
    script: {
      developer(call) {
        const before = call.attempt > 1 ? call.read("src/shared.txt") : "";
        call.write("src/shared.txt", `${before}${call.task}\n`);
        return "Done.";
      },
      reviewer: ({ task, attempt }) =>
        task === "b" && attempt === 1 ? fail("It needs a", "ambiguity") : undefined,
    },
  });
  const task = (id: string) => ({ id, footprint: ["src/shared.txt"] });
  await project.queuePlanned(plan(task("b")));
  await project.loopUntilParked();
  project.write("specs/f/plan.md", plan(task("a"), task("b")));
  await project.feature().approve();
  await project.loopUntilDone();
  assert.equal(await project.git("show", "feature/f:src/shared.txt"), "a\nb");
});

Deno.test("abandon during a run ends the agent, keeps the work as a patch, and the queue moves on", async () => {
  await using project = await TestEngine.create({ fakeChecks: true });
  await project.queuePlanned(plan("a", "b"));
  await project.queuePlanned(plan("a"), "next", { after: "f" });
  project.agent.script.developer = async ({ task }) => {
    if (task !== "b") return;
    await project.feature().abandon();
    await new Promise(() => {});
  };
  assert.deepEqual((await project.loopUntilParked("next")).reasons, ["after_abandoned"]);
  assert.equal(readJson(project, "specs/_queue.json").features[0].status, "abandoned");
  assert.equal(await project.git("branch", "--list", "feature/*"), "");
  await project.git("apply", "specs/f/abandoned.patch");
  assert.equal(project.read("src/a.txt"), "f a, attempt 1\n");
});

Deno.test("settings that stop a feature say so before a developer is paid", async () => {
  await using project = await TestEngine.create({ config: { loop: { headless: false } } });
  await project.queue();
  const parksFor = async (reason: string, config: Record<string, unknown>) => {
    project.configure(config);
    await project.feature().requeue();
    assert.deepEqual((await project.loopUntilParked()).reasons, [reason]);
  };
  assert.deepEqual((await project.loopUntilParked()).reasons, ["needs_discovery"]);
  project.draft();
  await parksFor("no_checks", { checks: undefined });
  await parksFor("gate:G6", { budgets: { dispatch_prompt_max: 10 } });
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("the config can approve, waive the integration review and move the ledgers", async () => {
  await using project = await TestEngine.create({
    fakeChecks: true,
    config: {
      loop: { auto_approve: true, queue: "work/queue.json" },
      gates: { commit_requires_integration_review: false },
    },
  });
  project.draft();
  await project.queue("f", { autoApprove: false });
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log(), ["developer:a", "reviewer:a"]);
  assert.equal(readJson(project, "work/queue.json").features[0].status, "done");
  assert.equal(await project.git("status", "--porcelain"), "");
});
