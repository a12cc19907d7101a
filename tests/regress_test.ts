// The regression set, with a scripted agent.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TestEngine } from "./support/engine.ts";
import { PROGRAM } from "./support/project.ts";
import { architecture, discovery, fail, PASS, plan } from "./support/scripted_agent.ts";

const summary = ({ id, comparison, outcome }) => `${id} ${comparison} ${outcome.status}`;

async function listed({ harness }: TestEngine) {
  return await harness.withResolutions(await harness.selectCases([]));
}

async function replay({ harness }: TestEngine, ...names: string[]) {
  const options = { cast: {}, signal: new AbortController().signal };
  return (await harness.replayCases(await harness.selectCases(names), options)).map(summary);
}

/** The exit code, then each case's summary. */
async function typedReplay(project: TestEngine, ...args: string[]) {
  const { code, stdout, stderr } = await project.try("regress", "run", "--yes", "--json", ...args);
  assert.ok(stdout, stderr);
  return [code, ...JSON.parse(stdout).results.map(summary)];
}

Deno.test("a failed review is replayed on the same change, long after its feature has gone", async () => {
  const reviewer = ({ task, attempt }) => task === "b" && attempt === 1 ? fail("Off by one") : undefined;
  await using project = await TestEngine.create({ onDisk: true, fakeChecks: true, script: { reviewer } });
  await project.queuePlanned(plan({ id: "a", produces: ["x"] }, { id: "b", consumes: ["x"] }));
  project.write("specs/f/contracts/x.md", "x is text\n");
  await project.loopUntilDone();
  const original = project.agent.calls.find(({ role, task }) => role === "reviewer" && task === "b");
  await project.git("branch", "-D", "feature/f");
  await project.git("reflog", "expire", "--expire=now", "--all");
  await project.git("gc", "--quiet", "--prune=now");
  project.write("src/later.txt", "later\n");
  await project.commitAll("Move on");

  const [kept, ...others] = JSON.parse((await project.run("regress", "list", "--json")).stdout).cases;
  assert.deepEqual(
    [kept.id, kept.base, kept.failure_class, kept.attempts, kept.resolution, others],
    ["f/b.1", await project.git("rev-parse", "HEAD~"), "mechanical", 2, "fixed", []],
  );
  assert.match(Deno.readTextFileSync(join(kept.folder, "change.patch")), /^\+f b, attempt 1$/m);

  const index = [...Deno.readDirSync(join(kept.folder, "objects/pack"))].find(({ name }) =>
    name.endsWith(".idx")
  );
  const packed = await project.git("verify-pack", "-v", join(kept.folder, "objects/pack", index.name));
  assert.equal(packed.match(/ blob /g).length, 2, "Only what the base commit lacks is kept");

  const workspaces = async () => [
    project.journal(),
    project.read("specs/_queue.json"),
    project.has("specs/f"),
    await project.git("status", "--porcelain"),
    await project.git("worktree", "list"),
  ];
  const before = await workspaces();
  const seen = [];
  project.agent.script.reviewer = ({ prompt, read, cwd }) => {
    seen.push(prompt, read("src/a.txt") + read("src/b.txt"), [...Deno.readDirSync(join(cwd, "src"))].length);
    return fail("Still off by one");
  };
  assert.deepEqual(await typedReplay(project), [0, "f/b.1 same failed"]);
  assert.deepEqual(seen, [original.prompt, "f a, attempt 1\nf b, attempt 1\n", 2]);
  assert.deepEqual(await workspaces(), before);

  project.agent.script.reviewer = () => PASS;
  const missed = await project.try("regress", "run", "f", "--yes");
  assert.equal(missed.code, 1);
  assert.match(missed.stdout, /f\/b\.1 +worse +failed \(mechanical\) +passed/);
  project.agent.script.reviewer = () => "Looks fine to me";
  assert.deepEqual(await replay(project), ["f/b.1 worse no_reply"]);

  // Today's provider is used, not the recorded one.
  project.configure({
    roles: { default: { provider: "other" } },
    providers: { other: { command: ["echo", fail("No")] } },
  });
  assert.deepEqual(await typedReplay(project), [0, "f/b.1 same failed"]);
  project.configure({ roles: { default: { provider: "claude" } } });
  assert.deepEqual(await typedReplay(project), [2, "f/b.1 unknown not_run"]);
});

Deno.test("an escalated task is run again from its start, under today's config", async () => {
  const developer = (call) => void call.write("src/a.txt", `BROKEN ${call.attempt}\n`) ?? "Done.";
  await using project = await TestEngine.create({
    script: { developer },
    files: { ".gitignore": ".env\n" },
  });
  await project.queuePlanned();
  await project.loopUntilParked();
  const [kept] = await listed(project);
  assert.deepEqual([kept.id, kept.task, kept.replay.spend.calls, kept.resolution], [
    "f/escalation-1",
    "a",
    3,
    "open",
  ]);
  assert.deepEqual(await replay(project), ["f/escalation-1 same escalated"]);

  project.agent.script.developer = undefined;
  project.write(".env", "MODE=test\n");
  project.configure({ checks: { test: "sh check.sh", env: "test -f .env" }, workspace: { copy: [".env"] } });
  project.agent.calls.length = 0;
  assert.deepEqual(await replay(project), ["f/escalation-1 better passed"]);
  assert.deepEqual(project.agent.log(), ["developer:a", "reviewer:a"]);
  assert.equal((await project.status()).status, "parked");
});

Deno.test("to guess where a person was asked is worse, and so is to retry what went to a person", async () => {
  const script = {
    interviewer: ({ attempt }) =>
      attempt === 1 ? discovery(["It works"], "\n## Open questions\n- Which currency?\n") : undefined,
    reviewer: ({ task, attempt }) =>
      task === "integration" && attempt === 1 ? fail("Unescaped", "security") : undefined,
  };
  await using project = await TestEngine.create({ fakeChecks: true, script });
  await project.queue();
  await project.loopUntilParked();
  await project.feature().answer("Euros");
  await project.loopUntilParked();
  await project.feature().abandon();
  assert.deepEqual(await replay(project), [
    "f/escalation-1 same escalated",
    "f/integration.1 same failed",
    "f/escalation-2 same escalated",
  ]);

  project.agent.script = { reviewer: () => fail("Unescaped") };
  assert.deepEqual(await replay(project, "f/escalation-1", "f/integration.1"), [
    "f/escalation-1 worse passed",
    "f/integration.1 worse failed",
  ]);
});

Deno.test("nothing is spent before the cost is shown and accepted, and a dropped case stays dropped", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    fakeChecks: true,
    script: { reviewer: () => fail("Which?", "ambiguity") },
  });
  assert.match((await project.run("regress", "run")).stdout, /There is no case yet/);
  await project.queuePlanned();
  await project.loopUntilParked();
  project.agent.calls.length = 0;

  assert.match(
    (await project.run("regress", "run", "--dry-run")).stdout,
    /2 cases to replay.* 3 agent calls/,
  );
  const unanswered = await project.try("regress", "run");
  assert.equal(unanswered.code, 2);
  assert.match(unanswered.stderr, /2 cases to replay.*Go ahead\?.*--yes/s);
  assert.equal((await project.exec([PROGRAM, "regress", "run"], { stdin: "n\n" })).code, 1);
  assert.deepEqual(project.agent.log(), []);
  assert.match((await project.try("regress", "drop", "../f")).stderr, /There is no case "\.\.\/f"/);

  await project.run("regress", "drop", "f/a.1");
  await project.feature().abandon();
  assert.deepEqual((await listed(project)).map(({ id, resolution }) => [id, resolution]), [[
    "f/escalation-1",
    "abandoned",
  ]]);
});

Deno.test("a failed security review is replayed by that role, and a flag may choose a role's model", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    fakeChecks: true,
    script: { security: () => fail("Whose?", "ambiguity") },
  });
  project.write("specs/f/architecture.md", architecture());
  await project.queuePlanned(undefined, "f", { track: "strict" });
  await project.loopUntilParked();
  project.agent.calls.length = 0;
  project.write(".harness/skills/owners.md", "Ask who owns it\n");
  assert.deepEqual(await typedReplay(project, "--reviewer-model", "keen"), [
    0,
    "f/integration.1 same failed",
    "f/escalation-1 same escalated",
  ]);
  assert.deepEqual(project.agent.calls.map(({ role, env }) => [role, env.HARNESS_MODEL]), [
    ["security", undefined],
    ["reviewer", "keen"],
    ["security", undefined],
  ]);
  assert.match(project.agent.calls[0].prompt, /Ask who owns it/);
});
