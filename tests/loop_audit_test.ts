// The run log, audit levels and committed logs. Only the agent is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { readCall } from "../src/engine/audit/calls.ts";
import { listFolder } from "../src/exec/system/files.ts";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { TestEngine } from "./support/engine.ts";
import { startModelServer } from "./support/model_server.ts";
import { outputOf, PROGRAM, TestProject } from "./support/project.ts";
import { fail } from "./support/scripted_agent.ts";
import { githubToken, noise } from "./support/secrets.ts";

const TOKEN = githubToken();
const [FROM_ENVIRONMENT, FROM_FILE] = [noise(12, "environment"), noise(12, "file")];
const SECRETS = [TOKEN, FROM_ENVIRONMENT, FROM_FILE];

const parse = (text: string) => text.trim().split("\n").map((line) => JSON.parse(line));

function logsIn(folder: string): string[] {
  return listFolder(folder).map(({ name }) => Deno.readTextFileSync(join(folder, name)));
}

function lastLog(project: TestProject): string {
  return logsIn(join(project.root, ".git/agent-harness/logs")).at(-1);
}

/** Its first attempt fails a check that prints secrets, and its second a review that quotes them. */
async function leakyProject(options = {}): Promise<TestEngine> {
  const project = await TestEngine.create({
    ...options,
    files: {
      ".gitignore": ".env\n",
      "check.sh": 'if grep -rs BROKEN src; then cat .env; echo "$A_TOKEN"; exit 1; fi\n',
    },
    env: { A_TOKEN: FROM_ENVIRONMENT },
    config: { workspace: { copy: [".env"] } },
    script: {
      developer(call) {
        call.write("src/a.txt", call.attempt === 1 ? "BROKEN\n" : `attempt ${call.attempt}\n`);
        return `I came across ${SECRETS.join(" ")}`;
      },
      reviewer: ({ task, attempt }) =>
        task === "a" && attempt === 2 ? fail(`Remove ${SECRETS.join(" ")}`) : undefined,
    },
  });
  project.write(".env", `DB_PASS=${FROM_FILE}\n`);
  await project.queuePlanned();
  return project;
}

function assertToldTheTruth({ agent }: TestProject): void {
  const [, afterCheck, afterReview] = agent.calls.filter(({ role }) => role === "developer");
  assert.ok(afterCheck.prompt.includes(FROM_FILE) && afterCheck.prompt.includes(FROM_ENVIRONMENT));
  assert.ok(afterReview.prompt.includes(TOKEN));
}

function assertClean(text: string): void {
  for (const secret of SECRETS) {
    assert.ok(
      !text.includes(secret),
      text.split("\n").find((line) => line.includes(secret)),
    );
  }
}

function firstCall(project: TestProject) {
  const { call } = project.journal().find(({ type }) => type === "call_started");
  return readCall(join(project.root, ".git/agent-harness/features/f"), call);
}

Deno.test("by default the log has the events, no prompt or output, and no place in the checkout", async () => {
  await using project = await leakyProject();
  await project.loopUntilDone();
  const types = parse(lastLog(project)).map(({ type }) => type);
  for (const type of ["run_started", "approved", "call_started", "call_ended", "judged", "committed"]) {
    assert.ok(types.includes(type), type);
  }
  assert.deepEqual(types.filter((type) => ["prompt", "reply", "output"].includes(type)), []);
  assert.partialDeepStrictEqual(parse(lastLog(project)).at(-1), { type: "run_ended", outcome: "finished" });
  assertClean(lastLog(project));
  assertToldTheTruth(project);
  assertClean(await project.git("show", "feature/f") + JSON.stringify(await project.record()));
  assert.equal(firstCall(project), undefined);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.equal(await project.git("ls-tree", "feature/f", "specs/f/runs"), "");
});

Deno.test("the level `redacted` keeps prompts and output without their secrets", async () => {
  await using project = await leakyProject({ onDisk: true });
  project.env.HARNESS_AUDIT_LEVEL = "Redacted";
  await project.run("loop");
  const said = "I came across [REDACTED] [REDACTED] [REDACTED]";
  const texts = (wanted: string) =>
    parse(lastLog(project)).filter(({ type }) => type === wanted).map(({ text }) => text);
  assert.ok(texts("output").includes(said) && texts("reply").includes(said));
  assert.equal(texts("prompt").length, project.agent.calls.length);
  assert.equal(firstCall(project).reply, said);
  assertClean(lastLog(project));
  assertToldTheTruth(project);
});

Deno.test("with the real Claude Code, `redacted` keeps the commands and the reply, and not the event stream", async () => {
  const tools = [
    { name: "Bash", input: { command: `echo ${TOKEN}` } },
    { name: "Write", input: { file_path: "src/a.txt", content: "a\n" } },
  ];
  await using server = startModelServer(({ turn }) => turn === 0 ? { tools } : { text: `Saw ${TOKEN}` });
  await using project = await TestProject.create({ path: [await claudeBinDir()] });
  Object.assign(project.env, claudeEnv(server.url, project.home));
  await project.queuePlanned();
  await project.run("loop", "--developer", "claude", "--audit-level", "redacted");
  const events = parse(lastLog(project));
  const { call } = events.find(({ provider }) => provider === "claude");
  const texts = events.filter((event) => event.call === call && event.text).map(({ text }) => text);
  assert.ok(texts.includes("echo [REDACTED]") && texts.includes("Saw [REDACTED]"));
  assert.ok(!events.some((event) => event.call === call && event.stream === "stdout"));
  assertClean(lastLog(project));
});

Deno.test("the level `full` keeps everything, and the copy that is committed is still redacted", async () => {
  await using project = await leakyProject({ onDisk: true });
  project.env.HARNESS_AUDIT_LEVEL = "off";
  await project.run("loop", "--audit-level", "full", "--commit-log");
  assert.ok(firstCall(project).reply.includes(TOKEN));
  assert.ok(parse(lastLog(project)).some(({ type, text }) => type === "output" && text.includes(TOKEN)));
  const path = await project.git("ls-tree", "--name-only", "feature/f", "specs/f/runs/");
  const committed = await project.git("show", `feature/f:${path}`);
  assert.match(committed, /I came across \[REDACTED\]/);
  assertClean(await project.git("show", "feature/f") + JSON.stringify(await project.record()));
  await project.verify("feature/f");
});

Deno.test("--log-dir wins over LOG_DIR, and a bad place or level is refused before any call", async () => {
  await using project = await TestProject.create();
  const [flagged, variable] = [join(project.scratch, "a b"), join(project.scratch, "variable")];
  project.env.LOG_DIR = variable;
  await project.run("loop", "--log-dir", flagged);
  assert.deepEqual([logsIn(flagged).length, logsIn(variable).length], [1, 0]);
  await project.run("loop");
  assert.equal(logsIn(variable).length, 1);
  await project.run("loop", "--log-dir", "logs");
  assert.deepEqual([logsIn(join(project.root, "logs")).length, await project.git("status", "-s")], [1, ""]);

  await project.queuePlanned();
  for (
    const [flag, message] of [["--log-dir", /Cannot write a log in/], ["--audit-level", /not an audit level/]]
  ) {
    const { code, stderr } = await project.try("loop", flag, "README.md");
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("a run that stops short commits its log to audit/<id>, and later with the feature", async () => {
  await using project = await TestEngine.create({ onDisk: true, config: { audit: { commit_log: true } } });
  await project.queuePlanned();
  project.write("README.md", "staged\n");
  await project.git("add", "README.md");
  const checkout = async () => [await project.git("status", "--porcelain=v2", "--branch")];
  const before = await checkout();

  const child = project.spawn([PROGRAM, "loop"]);
  const gone = outputOf(child);
  project.agent.script.developer = async () => {
    child.kill("SIGTERM");
    await gone;
  };
  assert.equal((await gone).code, 143);
  const name = await project.git("ls-tree", "--name-only", "audit/f");
  assert.partialDeepStrictEqual(parse(await project.git("show", `audit/f:${name}`)).slice(-2), [
    { type: "feature_left", status: "pending", stage: "tasks" },
    { type: "run_ended", outcome: "interrupted" },
  ]);
  assert.deepEqual(await checkout(), before);

  project.agent.script = {};
  await project.loopUntilDone();
  const names = (await project.git("ls-tree", "--name-only", "feature/f:specs/f/runs")).split("\n");
  assert.deepEqual([names.length, names.includes(name)], [2, true]);
  assert.deepEqual(await checkout(), before);
  assert.ok(!project.has("specs/f"));
});

Deno.test("the log has an outcome after a halt, a step that throws, a broken queue and a second signal", async () => {
  await using project = await TestProject.create();
  await project.queuePlanned();
  async function outcomeOf(run: (flags: string[]) => Promise<{ code: number }>) {
    const folder = Deno.makeTempDirSync({ dir: project.scratch });
    const { code } = await run(["loop", "--log-dir", folder]);
    const endings = parse(logsIn(folder)[0]).filter(({ type }) => type === "run_ended");
    return [code, ...endings.map(({ outcome }) => outcome)];
  }
  assert.deepEqual(await outcomeOf((flags) => project.try(...flags, "--reviewer", "codex")), [2, "halted"]);

  const [code, ...outcomes] = await outcomeOf((flags) => {
    const child = project.spawn([PROGRAM, ...flags]);
    const gone = outputOf(child);
    project.agent.script.developer = async () => {
      child.kill("SIGINT");
      child.kill("SIGTERM");
      await gone;
    };
    return gone;
  });
  assert.ok([130, 143].includes(code));
  assert.deepEqual(outcomes, ["interrupted"]);

  project.agent.script = {};
  await project.git("branch", "feature/f", await project.git("commit-tree", "-m", "Other", "HEAD^{tree}"));
  assert.deepEqual(await outcomeOf((flags) => project.try(...flags)), [2, "failed"]);
  project.write("specs/_queue.json", "{");
  assert.deepEqual(await outcomeOf((flags) => project.try(...flags)), [2, "failed"]);
});

Deno.test("an answer does not bring the secrets of its question into the chain", async () => {
  await using project = await TestEngine.create({
    fakeChecks: true,
    env: { A_TOKEN: FROM_ENVIRONMENT },
    script: { reviewer: () => fail(`${TOKEN} or ${FROM_ENVIRONMENT}?`, "ambiguity") },
  });
  await project.queuePlanned();
  await project.loopUntilParked();
  await project.feature().answer("The first");
  assert.match(project.read("specs/f/discovery.md"), /Asked: .*\[REDACTED\] or \[REDACTED\]/);
  assertClean(project.read("specs/f/discovery.md"));
});
