import assert from "node:assert/strict";
import { assertRefused, ClientSession, initialised } from "./support/client_session.ts";
import { errorOf, TestEngine } from "./support/engine.ts";
import { architecture, fail } from "./support/scripted_agent.ts";

const SIGN_OFF = { gates: { plan_requires_architecture_sign_off: true } };

const prompts = (project, role) => project.agent.callsOf(role).map(({ prompt }) => prompt);

Deno.test("a strict feature is committed after a debate, a security repair and a refused confirmation", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    config: SIGN_OFF,
    script: {
      architect: ({ attempt }) =>
        [undefined, "# Architecture\n\n## Recommendation\nOne file.\n", architecture()][attempt] ??
          architecture("A folder, so that it can be shared."),
      developer(call) {
        call.write("src/a.txt", `${call.task} ${call.attempt}\n`);
        return "Done.";
      },
      security: ({ attempt }) => attempt === 1 ? fail("Anyone can read it", "security") : undefined,
    },
  });
  await project.queue("f", { track: "strict" });
  assert.deepEqual((await project.loopUntilParked()).reasons, ["architecture_sign_off"]);
  assert.match(prompts(project, "architect")[1], /Found 0 weighed alternatives/);
  assert.match(await errorOf(project.feature().approve({ subject: "confirmation" })), /^refusal/);

  await project.feature().reject("Others will need it");
  assert.match((await project.loopUntilParked()).evidence.at(-1), /recommended: A folder/);
  assert.match((await project.run("approve", "f")).stdout, /Signed off the architecture/);
  const asked = await project.loopUntilParked();
  assert.equal(asked.terminal, "needs_confirmation");
  assert.match(asked.evidence.join("\n"), /since repaired: src\/a.txt: Anyone can read it/);
  assert.match((await project.run("confirm", "f", "--diff")).stdout, /\+integration 2/);
  assert.match(await errorOf(project.feature().answer("yes")), /^refusal/);
  assert.match(await errorOf(project.feature().reject(" ")), /^usage/);

  await project.run("confirm", "f", "--refuse", "Say who wrote it");
  await project.loopUntilParked();
  await project.feature().approve({ subject: "confirmation" });
  await project.loopUntilDone();

  const final = ["reviewer:integration", "security:integration"];
  assert.deepEqual(project.agent.log(), [
    ...["interviewer", "researcher", "architect", "architect", "architect", "planner"],
    ...["developer:a", "reviewer:a", ...final],
    ...["developer:integration", ...final, "developer:integration", ...final],
  ]);
  for (const role of ["planner", "developer", "reviewer", "security"]) {
    assert.match(prompts(project, role)[0], /so that it can be shared/);
    assert.doesNotMatch(prompts(project, role)[0], /hard to share/);
  }
  assert.match(prompts(project, "developer")[1], /Anyone can read it/);
  assert.match(prompts(project, "developer")[2], /Say who wrote it/);
  assert.match(prompts(project, "reviewer").at(-1), /Say who wrote it/);

  await project.git("merge", "feature/f");
  await project.verify();
  assert.match(
    project.read("specs/f/architecture-discussion.md"),
    /Revision 1.*nothing else reads.*Others will need it.*Revision 2.*be shared.*Signed off by Tester/s,
  );
  assert.match(project.read("specs/f/OUTCOME.md"), /Passed its security review. Confirmed by Tester/);
  assert.equal(JSON.parse(project.read("specs/f/security.1.json")).status, "fail");

  const { traces: [{ spans }] } = JSON.parse(
    (await project.run("trace", "show", "f", "--json")).stdout,
  );
  const stageOf = (role) =>
    spans.find(({ id }) => id === spans.find(({ name, kind }) => kind === "call" && name === role).parent)
      .name;
  assert.deepEqual(["architect", "security"].map(stageOf), ["architecture", "security"]);
});

Deno.test("in place, only a person signs off and confirms, and only the change that they saw", async () => {
  await using project = await initialised({ config: SIGN_OFF });
  const session = new ClientSession(project);
  const run = async () => (await session.runTo()).question?.reasons;
  project.draft();
  await session.bash("agent-harness use --new 'add f' --id f --track strict");
  assert.deepEqual(await run(), ["architecture_sign_off"]);
  assert.equal((await session.ask("agent-harness approve f")).decision, "ask");
  await project.run("approve", "f");

  await session.runTo("security");
  await (await session.dispatch("security-reviewer", "integration")).stop(fail("It leaks", "security"));
  const [{ agent }] = (await session.next()).jobs;
  const developer = await session.dispatch(agent, "integration");
  assert.match(developer.prompt, /It leaks/);
  project.write("src/a.txt", "sealed\n");
  await developer.stop("Done.");
  assert.deepEqual(await run(), ["needs_confirmation"]);
  assertRefused(await session.ask("git commit -am f"), /No person has confirmed/);
  assert.equal((await session.ask("agent-harness confirm f")).decision, "ask");

  await project.run("confirm", "f");
  project.write("src/a.txt", "changed since\n");
  assert.equal((await project.try("complete")).code, 1);
  assert.deepEqual(await run(), ["needs_confirmation"]);
  await project.run("confirm", "f");
  await project.run("complete");
  await project.run("verify");
  assert.equal(await project.git("show", "HEAD:src/a.txt"), "changed since");
});
