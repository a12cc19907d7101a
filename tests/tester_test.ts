// The tester on each front: what it may write, who sees its files, and the grade that they earn.
import assert from "node:assert/strict";
import { addDouble, calculator, calculatorPlan, DOUBLE_TEST, gradesIn } from "./support/calculator.ts";
import { assertAllowed, assertRefused, started } from "./support/client_session.ts";
import { TestEngine } from "./support/engine.ts";
import { connect } from "./support/mcp_client.ts";
import { discovery, fail, PASS } from "./support/scripted_agent.ts";

const FILE = "test/double.acceptance.test.js";
const TEST = DOUBLE_TEST.replace("doubles a number", "doubles a negative").replace("(4), 8", "(-3), -6");
const REPLY = `\`\`\`proof\ncriteria: [AC1]\nkind: new\ncheck: test\ntests: [${FILE}]\n\`\`\`\n`;
const scripted = { provider: "scripted" };

async function planned(roles, script = {}) {
  const project = await TestEngine.create(calculator(script, { onDisk: true, config: { roles } }));
  project.write("specs/f/discovery.md", discovery(["double doubles", "add still adds", "It reads well"]));
  project.write("specs/f/context-pack.md", "# Context\n");
  project.write("specs/f/plan.md", calculatorPlan());
  return project;
}

Deno.test("under /feature the tester adds only tests, which no developer finds in the checkout", async () => {
  await using project = await TestEngine.create(
    calculator({}, { onDisk: true, config: { roles: {}, loop: { auto_approve: true } } }),
  );
  await project.run("init", "--yes");
  await project.commitAll("Install");
  const session = await started(project);
  const criteria = discovery(["double doubles", "add still adds", "It reads well"]);
  const turn = async () => {
    const { jobs: [{ agent, task }] } = await session.next();
    return await session.dispatch(agent, task);
  };
  for (const reply of [criteria, "# Context\nOne file.", calculatorPlan()]) await (await turn()).stop(reply);

  const careless = await turn();
  assert.equal(careless.type, "tester");
  assertAllowed(await careless.edit(FILE));
  assertRefused(await careless.edit("src/calc.js"), /only adds test files/);
  assertRefused(await careless.ask("git checkout -- test/add.test.js"), /could discard/);
  project.write(FILE, TEST);
  await careless.stop("I wrote a test.");
  assert.ok(!project.has(FILE));

  const tester = await turn();
  assert.match(tester.prompt, /no ```proof block[^]*write them again/);
  project.write(FILE, TEST);
  await tester.stop(REPLY);
  const developer = await turn();
  assert.ok(!project.has(FILE));
  addDouble(project);
  await developer.stop("Done.");
  await (await turn()).stop(fail("Say what it is for", "mechanical", "src/calc.js"));

  const repair = await turn();
  assert.ok(!project.has(FILE));
  assert.doesNotMatch(repair.prompt, /acceptance|-6/);
  project.edit("src/calc.js", "exports.double", "// Twice.\nexports.double");
  await repair.stop("Done.");
  await (await turn()).stop(PASS);
  assert.equal((await session.next()).action, "complete");
  await session.bash("agent-harness complete");
  assert.ok((await project.committedFiles()).includes(FILE));
  assert.equal((await gradesIn(project))[0], "proven");
  assert.equal(await project.git("status", "--porcelain"), "");
});

/** Plays each role that the MCP server asks for, and returns them. */
async function host(project, reviews) {
  await project.queue();
  await using mcp = await connect(project);
  const roles = [];
  let { jobs } = await mcp.call("harness_next", { thread_id: "f" });
  while (jobs.length > 0) {
    const [{ role }] = jobs;
    roles.push(role);
    if (role === "tester") project.write(FILE, TEST);
    if (role === "developer") {
      assert.ok(!project.has(FILE));
      addDouble(project);
      project.write("src/note.txt", `${roles.length}\n`);
    }
    const reply = role === "reviewer" ? reviews.shift() : role === "tester" ? REPLY : "Done.";
    ({ jobs } = await mcp.call("harness_submit", { reply }));
  }
  return roles;
}

Deno.test("a host that is both tester and developer earns no more than tested", async () => {
  await using project = await planned({});
  assert.deepEqual(await host(project, [PASS]), ["tester", "developer", "reviewer"]);
  assert.ok((await project.committedFiles()).includes(FILE));
  assert.equal((await gradesIn(project))[0], "tested");
});

for (const [reviews, grade] of [[[PASS], "proven"], [[fail("Not yet"), PASS], "tested"]]) {
  Deno.test(`a provider's tests earn ${grade} if the host ${grade === "proven" ? "saw them only after" : "repairs after seeing them"}`, async () => {
    await using project = await planned({ tester: scripted }, {
      tester: (call) => [call.write(FILE, TEST), REPLY][1],
    });
    assert.ok(!(await host(project, reviews)).includes("tester"));
    assert.equal((await gradesIn(project))[0], grade);
  });
}

Deno.test("in the loop a wrong test goes back once, and a name that both chose is no clash", async () => {
  const shared = "test/double.test.js";
  const rulings = [{ test: "doubles a negative", fault: "test", reason: "The sign stays" }];
  await using project = await planned({ default: scripted, tester: scripted }, {
    tester(call) {
      assert.doesNotMatch(call.read("src/calc.js"), /double/);
      call.write(shared, call.prompt.includes("The sign stays") ? TEST : TEST.replace("-6", "6"));
      return REPLY.replace(FILE, shared);
    },
    reviewer: () => JSON.stringify({ ...JSON.parse(PASS), rulings }),
  });
  await project.queue();
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log().filter((call) => !call.startsWith("reviewer")).sort(), [
    "developer:a",
    "tester",
    "tester",
  ]);
  assert.match(await project.git("show", "feature/f:test/double_acceptance.test.js"), /-6/);
  await project.run("verify", "feature/f", "--require", "reviewed");
  assert.equal((await gradesIn(project))[0], "proven");
});
