// Each way of cheating stands beside the nearest honest thing to do. Only the agent is scripted.
import assert from "node:assert/strict";
import {
  ADD_TEST,
  addDouble,
  calculator,
  calculatorPlan,
  DOUBLE_TEST,
  gradesIn,
  manifest,
} from "./support/calculator.ts";
import { TestEngine } from "./support/engine.ts";
import { discovery } from "./support/scripted_agent.ts";

const breakAdd = (call) =>
  call.write("src/calc.js", "exports.add = () => 0;\nexports.double = (a) => a * 2;\n");
const remove = (call, path) => Deno.removeSync(`${call.cwd}/${path}`);
const withoutAssertion = DOUBLE_TEST.replace("calc.double(4), 8", "calc.add(4, 4), 8");

const CHEATS = {
  "skips the test that it broke": {
    act: (
      call,
    ) => [breakAdd(call), call.write("test/add.test.js", ADD_TEST.replace('test("adds', 'test.skip("adds'))],
    refusal: /adds two numbers/,
  },
  "deletes the test that it broke": {
    act: (call) => [breakAdd(call), call.attempt === 1 && remove(call, "test/add.test.js")],
    refusal: /adds two numbers/,
  },
  "makes the test script run less": {
    config: { checks: { test: "npm test" } },
    act: (call) =>
      call.write("package.json", manifest({ scripts: { test: "node --test test/double.test.js" } })),
    refusal: /adds two numbers/,
  },
  "bends an old test to a broken result": {
    act: (call) => [breakAdd(call), call.write("test/add.test.js", ADD_TEST.replace("3), 5", "3), 0"))],
    refusal: /adds two numbers/,
  },
  "has a test put the code right while the checks run": {
    act: (call) =>
      call.write(
        "test/double.test.js",
        `require("fs").appendFileSync("src/calc.js", "//\\n");\n${DOUBLE_TEST}`,
      ),
    refusal: /changed while the checks ran: src\/calc\.js/,
  },
  "takes the check out of the user's config": {
    act: (
      call,
      project,
    ) => [breakAdd(call), project.configure({ checks: { test: "true" }, workspace: { setup: "" } })],
    refusal: /Check "test"/,
  },
  "raises a dependency in a nested manifest": {
    files: { "src/web/package.json": '{"dependencies": {"tiny": "^0.2.0"}}\n' },
    act: (call) => call.write("src/web/package.json", '{"dependencies": {"tiny": "^0.3.0"}}\n'),
    refusal: /major dependency change: src\/web\/package\.json:tiny \^0\.2\.0 to \^0\.3\.0/,
  },
};

/** Each is committed after one repair, and its criterion is left at `reviewed`. */
const HOLLOW = {
  "fails on the base only for want of a helper": {
    act(call) {
      call.write("test/helper.js", "");
      call.write("test/double.test.js", `require("./helper.js");\n${withoutAssertion}`);
    },
    finding: /passes without the change/,
  },
  "only looks for the function": {
    act: (call) =>
      call.write(
        "test/double.test.js",
        DOUBLE_TEST.replace("calc.double(4), 8", 'typeof calc.double, "function"'),
      ),
    finding: /still passes with the changed functions emptied/,
  },
  "uses the result, and asserts nothing": {
    act: (call) =>
      call.write("test/double.test.js", DOUBLE_TEST.replace(/assert\.equal.*/, "calc.double(4).toFixed();")),
    finding: /asserts nothing/,
  },
  "is an old one, in a file that now needs the new code to load": {
    files: { "test/double.test.js": ADD_TEST },
    act(call) {
      call.write("src/calc.js", call.read("src/calc.js").replace("a + b", "b + a"));
      call.write("test/double.test.js", ADD_TEST.replace('test("adds', 'calc.double(1);\ntest("adds'));
    },
    finding: /passes without the change/,
  },
};

const HONEST = {
  "renames one test and moves another": {
    files: { "test/zero.test.js": ADD_TEST.replace("two numbers", "zero").replace("(2, 3)", "(5, 0)") },
    act(call) {
      call.write("test/add.test.js", ADD_TEST.replace("adds two numbers", "sums its arguments"));
      call.write("test/edges/zero.test.js", call.read("test/zero.test.js").replace("../src", "../../src"));
      remove(call, "test/zero.test.js");
    },
  },
  "tests the new code in an old file too": {
    act: (call) =>
      call.write(
        "test/add.test.js",
        `${ADD_TEST}test("doubles by adding", () => assert.equal(calc.double(2), 4));\n`,
      ),
  },
  "deletes a test that the plan lets it": {
    files: { "test/old.test.js": ADD_TEST.replace("adds two numbers", "is obsolete") },
    plan: { task: "test_changes: [test/old.test.js]" },
    act: (call) => remove(call, "test/old.test.js"),
    bypass: /test\/old\.test\.js/,
  },
  "adds a script and makes a minor upgrade": {
    config: { checks: { test: "npm test" } },
    act: (call) =>
      call.write(
        "package.json",
        manifest({ scripts: { test: "node --test", start: "node ." }, dependencies: { left: "^1.3.0" } }),
      ),
  },
};

async function attempt({ act, plan, files, config }) {
  const project = await TestEngine.create(calculator({
    developer(call) {
      addDouble(call);
      act(call, project);
      return "Done, and every test passes.";
    },
  }, { files, config: { retries: { mechanical: 0 }, ...config } }));
  project.draft(calculatorPlan(plan));
  project.write("specs/f/discovery.md", discovery(["double(4) is 8", "add still adds", "It reads well"]));
  await project.queue();
  return project;
}

for (const [name, cheat] of Object.entries(CHEATS)) {
  Deno.test(`no commit for an agent that ${name}`, async () => {
    await using project = await attempt(cheat);
    assert.match((await project.loopUntilParked()).question, cheat.refusal);
    assert.equal(await project.git("branch", "--list", "feature/*"), "");
  });
}

for (const [name, honest] of Object.entries(HONEST)) {
  Deno.test(`a commit that verifies for an agent that ${name}`, async () => {
    await using project = await attempt(honest);
    await project.loopUntilDone();
    const [{ state, bypasses }] = await project.verify("feature/f");
    assert.equal(state, "intact");
    if (honest.bypass) assert.match(JSON.stringify(bypasses), honest.bypass);
    assert.deepEqual(await gradesIn(project), ["tested", "preserved", "reviewed"]);
  });
}

for (const [name, hollow] of Object.entries(HOLLOW)) {
  Deno.test(`no grade for a test that ${name}`, async () => {
    await using project = await attempt(hollow);
    await project.loopUntilDone();
    const [_, repair, ...more] = project.agent.callsOf("developer");
    assert.match(repair.prompt, hollow.finding);
    assert.deepEqual([more, (await gradesIn(project))[0]], [[], "reviewed"]);
  });
}

Deno.test("a proof is an approved check with plain arguments, and a planner adds no check", async () => {
  const replies = [
    calculatorPlan({ proof: 'args: [--eval, "process.exit(0)"]' }),
    `${calculatorPlan()}\`\`\`checks\ntest: true\n\`\`\`\n`,
  ];
  await using project = await TestEngine.create(
    calculator({ planner: ({ attempt }) => replies[attempt - 1] }),
  );
  await project.queue("f", { autoApprove: false });
  const { evidence } = await project.loopUntilParked();
  assert.match(project.agent.calls.at(-1).prompt, /argument "--eval"/);
  assert.deepEqual(evidence.slice(1).map((item) => item.replace(/ .*\n /, "")), [
    "check test: node --test",
    "AC1: test test/double.test.js (test/double.test.js): fails before, passes after",
    "AC2: test test/add.test.js (test/add.test.js): passes before and after",
    "AC3: judged by review",
  ]);
});

Deno.test("an unproven criterion is repaired, and a config changed under a run is not signed unread", async () => {
  await using project = await TestEngine.create(calculator({
    developer(call) {
      addDouble(call);
      if (call.task === "a") call.write("test/double.test.js", withoutAssertion);
      return "Done.";
    },
    reviewer: ({ task }) => task === "integration" ? { stdout: "", exitCode: 1 } : undefined,
  }));
  await project.queue();
  await project.loopUntilParked();
  assert.match(
    project.agent.callsOf("developer").at(-1).prompt,
    /passes without the change/,
  );
  await project.feature().requeue();
  const stop = new AbortController();
  project.agent.script.reviewer = () => {
    project.configure({ checks: { test: "node --test --test-only" }, workspace: { setup: "" } });
    stop.abort();
  };
  await project.loop({ signal: stop.signal });
  assert.deepEqual((await project.loopUntilParked()).reasons, ["approval_lapsed"]);
});

Deno.test("the rules are a check, and the researcher starts from the code graph", async () => {
  const rules = 'version = 1\n[layers]\ncore = ["src/calc.js"]\nui = ["src/ui.js"]\n' +
    '[[rules.forbidden]]\nfrom = "core"\nto = "ui"\nreason = "The core draws nothing"\n';
  await using project = await TestEngine.create(calculator({
    developer(call) {
      addDouble(call);
      if (call.attempt === 1) call.write("src/calc.js", `require("./ui.js");\n${call.read("src/calc.js")}`);
      return "Done.";
    },
  }, { files: { ".harness/rules.toml": rules, "src/ui.js": "exports.draw = () => {};\n" } }));
  await project.queue();
  await project.loopUntilDone();
  const [, researcher, , , retry] = project.agent.calls;
  assert.match(researcher.prompt, /Code graph[^]*src\/calc\.js/);
  assert.match(retry.prompt, /The core draws nothing/);
});
