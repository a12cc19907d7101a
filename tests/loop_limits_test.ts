// What the loop makes of limits, bad keys and spend. The developer is the real Claude Code on a scripted model.
import assert from "node:assert/strict";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { type ModelScript, startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";
import { watching } from "./support/watching.ts";

const bash = (command: string) => ({ name: "Bash", input: { command } });
const honest: ModelScript = ({ turn }) =>
  turn === 0
    ? { tools: [{ name: "Write", input: { file_path: "src/a.txt", content: "a\n" } }] }
    : { text: "Done." };
const endless: ModelScript = () => ({ tools: [bash("ls")], usage: { input_tokens: 10_000 } });

async function withClaude(script: ModelScript, config: Record<string, unknown> = {}) {
  const model = { script };
  const server = startModelServer((request) => model.script(request));
  const project = await TestProject.create({
    path: [await claudeBinDir()],
    config: { roles: { default: { provider: "scripted" }, developer: { provider: "claude" } }, ...config },
  });
  // As when the loop is started from inside Claude Code.
  Object.assign(project.env, claudeEnv(server.url, project.home), { CLAUDECODE: "1" });
  await project.queuePlanned();
  return {
    project,
    model,
    async [Symbol.asyncDispose]() {
      await project[Symbol.asyncDispose]();
      await server[Symbol.asyncDispose]();
    },
  };
}

async function assertUntouched(project: TestProject): Promise<void> {
  const { status, tasks } = await project.status();
  assert.deepEqual([status, tasks[0].attempts], ["pending", 0]);
}

const LIMIT = { status: 429, headers: { "retry-after": "3600" }, error: "Usage limit reached" };

Deno.test("a usage limit is waited out, and spends no attempt", async () => {
  await using rig = await withClaude(honest, { loop: { backoff: 0.05 } });
  const { project } = rig;
  const waits = () => project.journal().filter(({ type }) => type === "waiting").length;
  rig.model.script = (request) => waits() < 2 ? LIMIT : honest(request);
  await project.loopUntilDone();
  assert.equal(waits(), 2);
  assert.equal((await project.status()).tasks[0].attempts, 1);
});

Deno.test("a bad key, or a limit past loop.max_wait, stops the run with exit 2 and the queue pending", async () => {
  await using rig = await withClaude(honest, { loop: { max_wait: 1 } });
  await rig.project.queue("later");
  for (
    const [reply, cause] of [[{ status: 401, error: "invalid x-api-key" }, /API_KEY/], [
      LIMIT,
      /max_wait/,
    ]] as const
  ) {
    rig.model.script = () => reply;
    const { code, stderr } = await rig.project.try("loop");
    assert.equal(code, 2);
    assert.match(stderr, cause);
    await assertUntouched(rig.project);
  }
  assert.deepEqual(rig.project.agent.calls, []);
});

Deno.test("a missing CLI is found before any other role is paid", async () => {
  await using project = await TestProject.create({
    config: { roles: { default: { provider: "scripted" }, reviewer: { provider: "claude" } } },
  });
  await project.queue();
  const { code, stderr } = await project.try("loop");
  assert.equal(code, 2);
  assert.match(stderr, /Cannot find claude on PATH/);
  assert.deepEqual([(await project.status()).status, project.agent.calls], ["pending", []]);
});

Deno.test("the budget stops a call live; requeue buys nothing, and a larger budget goes on", async () => {
  await using rig = await withClaude(endless);
  const { project } = rig;
  await project.run("approve", "f", "--budget", "25000");
  assert.match((await project.loopUntilParked()).reasons[0], /^burndown:\d+\/25000$/);
  const { spend } = await project.status();
  await project.run("requeue", "f");
  await project.loopUntilParked();
  assert.deepEqual((await project.status()).spend, spend);

  rig.model.script = honest;
  await project.run("approve", "f", "--budget", "900000");
  await project.loopUntilDone();
});

Deno.test("dollars stop a call live: the run's leave the feature pending, and the feature's park it", async () => {
  await using rig = await withClaude(endless);
  const { project } = rig;
  assert.match((await project.run("loop", "--max-cost", "0.05")).stdout, /Stopped at --max-cost/);
  await assertUntouched(project);
  const { cost_usd } = (await project.status()).spend;
  assert.ok(cost_usd >= 0.05 && cost_usd < 0.2, `spent ${cost_usd}`);

  await project.run("approve", "f", "--max-cost", "0.25");
  const { question, reasons } = await project.loopUntilParked();
  assert.match(question, /\$0\.25/);
  assert.match(reasons[0], /^burndown:\$0\.\d+\/\$0\.25$/);
});

Deno.test("under --watch the day's dollars stop a call live, and the loop stays up", async () => {
  await using rig = await withClaude(endless);
  await using loop = await watching(rig.project, ["--max-cost", "0.05"]);
  await loop.until(/The last 24 hours have cost/);
  await assertUntouched(rig.project);
  const { cost_usd, calls } = (await rig.project.status()).spend;
  assert.ok(cost_usd >= 0.05 && calls === 1, `spent ${cost_usd} in ${calls} calls`);
});

Deno.test("a task that fails for a denied command parks and names it", async () => {
  await using rig = await withClaude(({ turn }) =>
    turn === 0 ? { tools: [bash("git stash")] } : { text: "I cannot." }
  );
  const { reasons, question } = await rig.project.loopUntilParked();
  assert.deepEqual(reasons, ["denied_command:a"]);
  assert.match(question, /`git stash`/);
});
