// Project skills, validators, test suites and lifecycle scripts, and taking them over from other tools.
import assert from "node:assert/strict";
import { errorOf, TestEngine } from "./support/engine.ts";
import { connect, DESIGN, TICKET } from "./support/mcp_client.ts";
import { TestProject } from "./support/project.ts";
import { PASS, plan } from "./support/scripted_agent.ts";

const skill = (head, body) => `---\n${head}\n---\n${body}\n`;
const logging = (what) => `${what} >> "$HOME/log"\n`;
const logOf = (project) => project.read("../home/log").trim().split("\n");
const promptOf = (project, role) => project.agent.calls.find((call) => call.role === role).prompt;

Deno.test("skills reach their phases by priority, within the budget, and the journal names them", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    fakeChecks: true,
    config: { budgets: { skills: 100 } },
  });
  project.write(".harness/skills/a.md", skill("phases: [code]\npriority: low", "Low rule"));
  project.write(".harness/skills/b.md", skill("phases: [code, reveiw]", "long ".repeat(100)));
  project.write(".harness/skills/c.md", `\uFEFF${skill("name: top\r\nPriority: High", "Top rule")}`);
  await project.run("skills", "add", "template");
  await project.queuePlanned();
  await project.loopUntilDone();

  assert.match(
    promptOf(project, "developer"),
    /Project Skills\n\n## top\n\nTop rule\n\n## a\n\nLow rule\n\n# /,
  );
  assert.doesNotMatch(promptOf(project, "reviewer"), /Low rule/);
  assert.deepEqual(project.entries("call_started").map(({ skills }) => skills), [["top", "a"], ["top"], [
    "top",
  ]]);
  assert.deepEqual(project.entries("warned").map(({ message }) => /reveiw|does not fit/.exec(message)?.[0]), [
    "reveiw",
    "does not fit",
  ]);
  assert.equal((await project.try("skills")).code, 1);
  assert.match((await project.try("doctor")).stdout, /warning +skill_invalid +\S+b\.md: "reveiw"/);
});

Deno.test("the starters are sound, and adding one again keeps the user's edit", async () => {
  await using project = await TestProject.create();
  await project.run("skills", "add", "api-conventions", "architecture", "clean-code", "security", "testing");
  const { skills } = JSON.parse((await project.run("skills", "--json")).stdout);
  assert.deepEqual([skills.length, skills[0].name, skills[4].name], [5, "security", "clean-code"]);
  project.write(".harness/skills/testing.md", "Mine\n");
  assert.match((await project.run("skills", "add", "testing")).stdout, /Kept your/);
  assert.equal(project.read(".harness/skills/testing.md"), "Mine\n");
  assert.equal((await project.try("skills", "add", "../x")).code, 2);
});

Deno.test("a validator gets the patch, fails an attempt, and is signed; suites get their environment", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    files: {
      ".harness/validators/_lib.sh": "WORD=attempt.1\n",
      ".harness/validators/words.sh": '#!/usr/bin/env bash\r\n. "$(dirname "$0")/_lib.sh"\r\n' +
        '[[ $1 = "$HARNESS_WORKFILE" && $2 = repo ]] && ! grep "^+.*$WORD" "$1"\r\n',
    },
    config: {
      checks: {
        unit: 'test -f "$HARNESS_WORKFILE" && test "$HARNESS_SERVICE" = repo && test -z "$TEST_BASE_URL"',
        integration: {
          command: 'test "$TEST_BASE_URL" = http://127.0.0.1:1',
          base_url: "http://127.0.0.1:1",
        },
        slow: { command: "false", enabled: false },
      },
    },
  });
  project.draft();
  await project.queue("f", { autoApprove: false });
  await project.feature().approve();
  project.edit(".harness/validators/_lib.sh", "\n", "\n# changed\n");
  assert.deepEqual((await project.loopUntilParked()).reasons, ["approval_lapsed"]);
  await project.feature().approve();
  await project.loopUntilDone();

  assert.deepEqual(project.agent.log().slice(0, 3), ["developer:a", "developer:a", "reviewer:a"]);
  assert.match(project.agent.calls[1].prompt, /validator:words.sh.*exited 1\n\+f a, attempt 1/);
  await project.verify("feature/f", { rerun: true });
  await project.commitAll("Keep the changed validator");
  assert.match((await project.run("land", "f")).stdout, /validator:words.sh, unit, integration/);
});

Deno.test("lifecycle scripts run in order, and only a blocking one halts", async () => {
  const events = "pre_tasks pre_code post_code pre_test post_test post_tasks post_security_review committed";
  await using project = await TestEngine.create({ onDisk: true, config: { scripts: { hook_timeout: 20 } } });
  for (const event of events.split(" ")) {
    project.write(`.harness/hooks/${event}.sh`, logging("echo $HARNESS_EVENT"));
  }
  project.write(".harness/hooks/pre_plan.sh", "echo unwell; exit 3\n");
  project.write(".harness/hooks/pre_commit-blocking.sh", "test -f frozen && echo Frozen && exit 1; exit 0\n");
  project.write(".harness/hooks/parked", 'cat > "$HOME/state.json"\n');
  project.write("frozen", "");
  await project.queue("f", { track: "strict" });
  assert.match((await project.run("loop")).stderr, /warning: script pre_plan.sh exited 3: unwell/);
  const state = JSON.parse(project.read("../home/state.json"));
  assert.deepEqual([state.feature, state.stage, state.question.terminal], [
    "f",
    "confirmation",
    "needs_confirmation",
  ]);
  assert.ok(state.history.includes("integration: passed security review"));

  await project.feature().approve();
  assert.deepEqual((await project.loopUntilParked()).evidence, ["Frozen"]);
  await project.exec(["rm", "frozen"]);
  await project.feature().requeue();
  await project.loopUntilDone();
  assert.deepEqual(logOf(project), [
    ...["pre_tasks", "pre_code", "post_code", "pre_test", "post_test", "post_tasks"],
    ...["pre_test", "post_test", "post_security", "committed"],
  ]);
  await project.verify("feature/f");

  project.write(".harness/hooks/pre_comit-blocking.sh", "exit 1\n");
  assert.match((await project.try("status")).stderr, /pre_comit-blocking.sh is named for no event/);
});

Deno.test("scripts of parallel tasks each run once", async () => {
  await using project = await TestEngine.create({ config: { loop: { parallel: 3 } } });
  const task = logging(`echo $HARNESS_EVENT $(grep -o '"task":"[a-z]*"' | cut -d'"' -f4)`);
  for (const event of ["pre_code", "post_review"]) project.write(`.harness/hooks/${event}`, task);
  await project.queuePlanned(plan("a", "b", "c"));
  await project.loopUntilDone();
  assert.deepEqual(logOf(project).sort(), [
    ...["a", "b", "c", "integration"].map((id) => `post_review ${id}`),
    ...["a", "b", "c"].map((id) => `pre_code ${id}`),
  ]);
});

Deno.test("in place, the scripts are those from before the agent began", async () => {
  await using project = await TestEngine.create({
    files: {
      ".harness/hooks/post_code.sh": logging("echo mine"),
      ".harness/hooks/committed.sh": logging("echo done"),
    },
  });
  await project.queuePlanned();
  await project.harness.use("f");
  const step = async (reply) => {
    await project.harness.submitChecked(reply);
    return await project.next();
  };
  await project.next();
  project.write("src/a.txt", "a\n");
  project.write(".harness/hooks/post_code.sh", logging("echo theirs"));
  await step("Done.");
  await project.git("checkout", "--", ".harness");
  await step("Done.");
  await step(PASS);
  await step(PASS);
  await project.complete();
  assert.deepEqual(logOf(project), ["mine", "mine", "done"]);
});

Deno.test("a quick task in place meets the skills, the validators and a blocking script", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    files: {
      ".harness/validators/words.sh": '! grep "^+todo" "$1"\n',
      ".harness/skills/tidy.md": "Leave no todo\n",
      ".harness/hooks/pre_test-blocking.sh": "test -f src/a.txt\n",
      ".harness/hooks/completed.sh": logging("echo done"),
    },
  });
  await project.run("use", "--new", "fix it", "--track", "quick", "--check", "true", "--id", "f");
  assert.match((await project.run("next")).stdout, /must pass:\n {2}true\n\n.*## tidy\n\nLeave no todo/s);
  assert.deepEqual(project.journal().at(-1).skills, ["tidy"]);
  assert.match(await errorOf(project.complete()), /\[script\] pre_test-blocking.sh exited 1/);
  project.write("src/a.txt", "todo\n");
  assert.match(await errorOf(project.complete()), /validator:words.sh/);
  project.write("src/a.txt", "fixed\n");
  await project.complete();
  assert.deepEqual(logOf(project), ["done"]);
});

Deno.test("an MCP ticket fires a script at each edge, and tells a validator its service", async () => {
  const phases = ["architect", "plan", "code", "test", "review", "security_review"];
  const events = phases.flatMap((phase) => [`pre_${phase}`, `post_${phase}`]);
  await using project = await TestProject.create({
    files: {
      ...Object.fromEntries(events.map((event) => [`.harness/hooks/${event}.sh`, logging(`echo ${event}`)])),
      ".harness/validators/service.sh": 'test "$2" = notes && grep -q "^+done" "$1"\n',
    },
  });
  await using host = await connect(project);
  const f = { thread_id: "f" };
  await host.call("harness_architect", TICKET);
  await host.call("harness_code", DESIGN);
  project.write("src/a.txt", "done\n");
  await host.call("harness_test", { ...f, code: "" });
  await host.call("harness_review", { ...f, review: "Good.", verdict: "pass" });
  await host.call("harness_security", { ...f, security_report: "Low risk.", verdict: "pass" });
  assert.deepEqual([...new Set(logOf(project))], events);
});

Deno.test("import takes over .sdd/ and .ctx/rules.toml once, and overwrites nothing", async () => {
  const tests = {
    unit: { enabled: true, command: "sh unit.sh", timeout: 120 },
    integration: { enabled: false, command: "sh slow.sh", base_url: "http://127.0.0.1:1" },
  };
  await using project = await TestProject.create({
    config: null,
    files: {
      "harness.config.json": '{\n\t// mine\n\t"checks": {\n\t\t"lint": "true"\n\t}\n}\n',
      ".harness/skills/b.md": "Mine\n",
      ".sdd/skills/a.md": "Theirs\n",
      ".sdd/skills/b.md": "Theirs\n",
      ".sdd/codebase/map.md": "One folder.\n",
      ".sdd/config.json": "{",
      ".ctx/rules.toml": '[[rules.limit]]\nmetric = "lines"\nmax = 500\n',
    },
  });
  assert.match((await project.try("import", ".sdd/config.json")).stderr, /\.sdd\/config.json:1:2/);
  assert.equal(await project.git("status", "--porcelain"), "");

  project.write(".sdd/config.json", JSON.stringify({ tests }));
  assert.match((await project.run("import")).stderr, /b.md differs.*integration tests are switched off/s);
  assert.deepEqual(["a", "b"].map((name) => project.read(`.harness/skills/${name}.md`)), [
    "Theirs\n",
    "Mine\n",
  ]);
  assert.match(
    project.read("harness.config.json"),
    /mine.*"lint".*\t\t"unit": {\s+"command": "sh unit.sh",\s+"timeout": 120/s,
  );
  assert.equal(project.read(".harness/map.md"), "One folder.\n");
  assert.equal(project.read(".harness/rules.toml"), project.read(".ctx/rules.toml"));

  project.write(".harness/rules.toml", "# mine\n");
  await project.commitAll("Import");
  const { imported } = JSON.parse((await project.run("import", "--json")).stdout);
  assert.deepEqual(imported.map(({ changed }) => changed), [false, false]);
  assert.equal(await project.git("status", "--porcelain"), "");
});
