// Who plays each role, and the flags that change one run. Where the provider is `claude`, only its model is scripted.
import assert from "node:assert/strict";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { TestEngine } from "./support/engine.ts";
import { startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";
import { fail, plan } from "./support/scripted_agent.ts";

const players = (project: TestProject) =>
  project.entries("call_started").map(({ role, provider, model }) => `${role} ${provider} ${model ?? "-"}`);

/** Adds the provider `other`, which is the same scripted agent. */
function configure(project: TestEngine, config: Record<string, unknown>): void {
  const { command } = project.agent;
  project.configure({ providers: { scripted: { command }, other: { command } }, ...config });
}

Deno.test("flags choose providers and models, and leave a person's approval in force", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  configure(project, { roles: { default: { provider: "scripted", model: "usual" } } });
  project.draft();
  await project.queue("f", { autoApprove: false });
  await project.feature().approve();
  const flags = "--developer-model big --reviewer other --timeout 99 --max-review-attempts 7";
  await project.run("loop", ...flags.split(" "));
  assert.equal((await project.status()).status, "done");
  assert.deepEqual(players(project), ["developer scripted big", "reviewer other -", "reviewer other -"]);
  assert.equal(project.agent.calls[0].env.HARNESS_MODEL, "big");
  assert.equal(project.entries("approved").length, 1);
});

Deno.test("a task's own models come before the config's", async () => {
  await using project = await TestEngine.create({
    fakeChecks: true,
    config: { roles: { default: { provider: "scripted", model: "usual" } } },
  });
  await project.queuePlanned(
    plan({ id: "a", model: "big", reviewer_model: "keen" }, { id: "b", reviewer_model: "keen" }),
  );
  await project.loopUntilDone();
  assert.deepEqual(players(project).map((line) => line.replace(" scripted", "")), [
    "developer big",
    "reviewer keen",
    "developer usual",
    "reviewer keen",
    "reviewer keen",
  ]);
});

Deno.test("a retry steps up to the stronger model", async () => {
  await using project = await TestEngine.create({
    fakeChecks: true,
    config: {
      roles: { default: { provider: "scripted" }, developer: { model: "small", retry_model: "big" } },
    },
    script: { reviewer: ({ task, attempt }) => task === "a" && attempt === 1 ? fail("Wrong") : undefined },
  });
  await project.queuePlanned();
  await project.loopUntilDone();
  assert.deepEqual(players(project).filter((line) => line.startsWith("developer")), [
    "developer scripted small",
    "developer scripted big",
  ]);
});

for (const attempts of [1, 4]) {
  Deno.test(`--max-review-attempts ${attempts} replaces the signed 3, on the record`, async () => {
    await using project = await TestEngine.create({ fakeChecks: true });
    const seen = [];
    project.agent.script.reviewer = async ({ attempt }) => {
      if (attempt === 4) seen.push((await project.status()).health);
      return fail(`Fault ${attempt}`);
    };
    await project.queuePlanned();
    await project.loop({ maxReviewAttempts: attempts });
    const { status, tasks: [task] } = await project.status();
    assert.deepEqual([status, task.status, task.attempts], ["parked", "escalate", attempts]);
    assert.deepEqual(seen, attempts === 4 ? ["ok"] : []);
    assert.deepEqual(project.entries("overridden").map(({ by, setting }) => [by, setting]), [
      ["Tester", `--max-review-attempts ${attempts}`],
    ]);
  });
}

Deno.test("--timeout ends a call that hangs", async () => {
  const never = Promise.withResolvers<void>();
  await using project = await TestProject.create({ script: { developer: () => never.promise } });
  await project.queuePlanned();
  await project.run("loop", "--timeout", "0.5", "--max-review-attempts", "1").finally(never.resolve);
  assert.match(project.entries("judged")[0].verdict.findings[0].detail, /did not finish in 0.5 s/);
});

Deno.test("--until plan plans each feature, needs no developer, and is resumed by a plain loop", async () => {
  await using project = await TestEngine.create({ fakeChecks: true, onDisk: true });
  await project.queue("f");
  await project.queue("g");
  const until = ["loop", "--once", "--until", "plan", "--developer", "codex"];
  assert.match((await project.run(...until)).stdout, /Stopped at --until/);
  assert.deepEqual([project.has("specs/f/plan.md"), project.has("specs/g/plan.md")], [true, false]);
  await project.loop({ once: true, until: "plan", developer: "codex" });
  assert.deepEqual(project.agent.log(), Array(2).fill(["interviewer", "researcher", "planner"]).flat());
  assert.deepEqual(project.entries("approved"), []);
  await project.loopUntilDone();
  assert.equal(project.agent.log().filter((role) => role === "planner").length, 2);
});

Deno.test("a provider or fallback that any queued feature lacks is found before the first call", async () => {
  await using project = await TestEngine.create();
  await project.queuePlanned(undefined, "f");
  await project.loop({ until: "approval" });
  await project.queue("g");
  project.write("../bin/pi", "#!/bin/sh\necho 1.2.3\n", 0o755);
  const cases = [
    [{ planner: { fallback: "codex" } }, {}, /Cannot run the planner's fallback: .*codex/],
    [{}, { developer: "pi" }, /Cannot run the developer: [^]*ALLOW_AUTO_MODE_PI=1/],
    [{}, { reviewer: "codx" }, /Unknown provider "codx"/],
  ];
  for (const [roles, flags, message] of cases) {
    project.configure({
      roles: { default: { provider: "scripted" }, ...roles },
      sandbox: { enabled: false },
    });
    assert.match(await project.loopFaults(flags), message);
  }
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("unrestricted mode is in the journal before the call that has it", async () => {
  await using project = await TestEngine.create({
    env: { ALLOW_AUTO_MODE_PI: "1", ALLOW_AUTO_MODE_GROK: "1" },
  });
  project.write("../bin/pi", "#!/bin/sh\nexit 1\n", 0o755);
  await project.queuePlanned();
  await project.loopFaults({ developer: "pi" });
  const lines = project.journal().filter(({ type }) => type === "overridden" || type === "call_started");
  assert.deepEqual(lines.map(({ setting, provider }) => setting ?? provider), ["ALLOW_AUTO_MODE_PI=1", "pi"]);
});

Deno.test("a role's fallback takes over at a limit that is too long to wait for, and spends no attempt", async () => {
  await using server = startModelServer(() => (
    { status: 429, headers: { "retry-after": "3600" }, error: "Usage limit reached" }
  ));
  const limited = { provider: "claude", fallback: { provider: "scripted", model: "spare" } };
  await using project = await TestProject.create({
    path: [await claudeBinDir()],
    config: { roles: { default: limited, tester: false }, loop: { backoff: 600, max_wait: 1 } },
  });
  Object.assign(project.env, claudeEnv(server.url, project.home));
  await project.queuePlanned();
  await project.loopUntilDone();
  assert.deepEqual(players(project), [
    "developer claude -",
    "developer scripted spare",
    "reviewer scripted spare",
    "reviewer scripted spare",
  ]);
  assert.equal((await project.status()).tasks[0].attempts, 1);
  assert.match(project.entries("warned")[0].message, /claude is limited, so scripted plays the developer/);

  // A role with no fallback has to stop at the limit that another role met.
  project.configure({
    roles: { default: limited, reviewer: { fallback: "claude" } },
    loop: { backoff: 600, max_wait: 1 },
  });
  await project.queuePlanned(undefined, "g");
  const { code, stderr } = await project.try("loop");
  assert.equal(code, 2);
  assert.match(stderr, /claude is limited for longer than loop.max_wait/);
});
