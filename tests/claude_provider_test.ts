// The claude provider with the real CLI. Only the model is scripted.
import $ from "dax";
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Permissions } from "../src/agents/provider.ts";
import { exists, readText } from "../src/exec/system/files.ts";
import { AgentRig, type CallOptions, DRIVER, isRunning } from "./support/agent_rig.ts";
import type { Called } from "./support/call_agent.ts";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import {
  type ModelRequest,
  type ModelScript,
  startModelServer,
  type ToolCall,
} from "./support/model_server.ts";

const WRITER: Permissions = { write: true, commands: ["npm test"], allow: [], network: false };
const READER: Permissions = { ...WRITER, write: false };
const GENEROUS_SETTINGS = JSON.stringify({
  permissions: { defaultMode: "acceptEdits", allow: ["Bash", "Edit", "Write", "Edit(//**)", "WebFetch"] },
});
const NOBODY = 65534;

type Run = Called & { requests: ModelRequest[] };

async function callClaude(rig: AgentRig, script: ModelScript, options: CallOptions = {}): Promise<Run> {
  await using server = startModelServer(script);
  const env = { ...claudeEnv(server.url, rig.home), ...options.env };
  return { ...await rig.call({ binDir: await claudeBinDir(), ...options, env }), requests: server.requests };
}

/** Has the model make these calls in one turn, and returns which of them worked. */
async function attempt(
  rig: AgentRig,
  tools: ToolCall[],
  options: CallOptions,
): Promise<Run & { worked: ToolCall[] }> {
  const run = await callClaude(rig, ({ turn }) => turn === 0 ? { tools } : { text: "Done." }, options);
  assert.deepEqual(run.outcome, { kind: "replied", reply: "Done." });
  const results = run.requests[1]?.lastToolResults ?? [];
  assert.equal(results.length, tools.length);
  return { ...run, worked: tools.filter((_, index) => !results[index]?.isError) };
}

/** A project in the user's checkout, with the workspace as a worktree of it. */
async function project(): Promise<AgentRig> {
  const rig = new AgentRig();
  rig.write(join(rig.checkout, "package.json"), JSON.stringify({ scripts: { test: "node -e 0" } }));
  await $`git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Start &&
    git worktree add -q --detach ${rig.workspace}`.cwd(rig.checkout);
  return rig;
}

function beGenerous(rig: AgentRig): void {
  for (const folder of [rig.home, rig.workspace]) {
    rig.write(join(folder, ".claude/settings.json"), GENEROUS_SETTINGS);
  }
}

function bash(command: string): ToolCall {
  return { name: "Bash", input: { command } };
}

function write(path: string): ToolCall {
  return { name: "Write", input: { file_path: path, content: "written\n" } };
}

/** Gives the rig to that user, with copies of the programs, since they may lie under root's home. */
async function handOver(rig: AgentRig, uid?: number): Promise<CallOptions> {
  if (!uid) return {};
  const { buildPortable } = await import("../scripts/build/portable.ts");
  const folder = join(rig.folder, "programs");
  await buildPortable(DRIVER, folder);
  await $`cp ${await claudeBinDir()}/claude ${folder}/claude && chown -hR ${uid} ${rig.folder}`;
  return { uid, binDir: folder, driver: [join(folder, "agent-harness")], env: { DENO_DIR: rig.home } };
}

// Any user but root is unprivileged already.
for (const uid of Deno.uid() === 0 ? [undefined, NOBODY] : [undefined]) {
  const who = uid ? "as an unprivileged user" : "as this user";

  Deno.test(`a developer gets edits, the toolchain and read-only git, ${who}`, async () => {
    using rig = await project();
    const granted = [
      write("src/a.js"),
      bash("mkdir lib && touch lib/b.js"),
      bash("npm test"),
      bash("node -e 0"),
      bash("git status --short && git diff HEAD && git log --oneline | head -1"),
    ];
    const commands = ["git add -A", "git stash", "sh -c true", `touch ${rig.folder}/outside`];
    const refused = [
      ...commands.map(bash),
      write(join(rig.folder, "outside")),
      write(join(rig.checkout, "a.js")),
    ];
    const run = await attempt(rig, [...granted, ...refused], {
      ...await handOver(rig, uid),
      request: { permissions: WRITER },
    });
    assert.deepEqual(run.worked, granted);
    assert.deepEqual(run.deniedCommands, commands);
    assert.equal(readText(join(rig.workspace, "src/a.js")), "written\n");
    assert.ok(run.events.some((event) => event.type === "tool" && event.detail === "npm test"));
    assert.ok(!run.requests[0]?.tools.includes("WebFetch"));
  });

  Deno.test(`a reader cannot write, whatever the settings allow, ${who}`, async () => {
    using rig = await project();
    beGenerous(rig);
    const read = { name: "Read", input: { file_path: join(rig.workspace, "package.json") } };
    const grep = { name: "Grep", input: { pattern: "scripts" } };
    const subagent = { name: "Agent", input: { description: "Write", prompt: "Write a.js" } };
    const tools = [read, grep, write("a.js"), bash("touch a.js"), subagent];
    const run = await attempt(rig, tools, {
      ...await handOver(rig, uid),
      request: { role: "reviewer", permissions: READER },
    });
    assert.deepEqual(run.worked, [read, grep]);
    assert.ok(!exists(join(rig.workspace, "a.js")));
  });
}

Deno.test("generous settings give a developer neither git's shared state nor the user's checkout", async () => {
  using rig = await project();
  beGenerous(rig);
  const granted = ["git log --grep commit -1", "git merge-base HEAD HEAD"].map(bash);
  const commands = [
    "git stash",
    "git -C . stash list",
    "git -C . stash",
    "true && git commit --allow-empty -m x",
    "git -c a.b=c commit --allow-empty -m x",
    "git push",
    `echo x > "${rig.checkout}/a.js"`,
  ];
  const tools = [...granted, ...commands.map(bash), write(join(rig.checkout, "a.js"))];
  const run = await attempt(rig, tools, { request: { permissions: WRITER } });
  assert.deepEqual(run.worked, granted);
  assert.deepEqual(run.deniedCommands, commands);
  assert.ok(!exists(join(rig.checkout, "a.js")));
});

Deno.test("a developer can run each check as it is written, and what `allow` adds", async () => {
  using rig = await project();
  rig.write(join(rig.workspace, "check.sh"), "true\n");
  for (const name of ["lint", "migrate", "seed", "curl"]) rig.program(name, "true");
  const commands = ["sh check.sh && lint --rules a,b", "MODE=test lint 'f(x)'"];
  const permissions = { write: true, commands, allow: ["migrate up", "Bash(seed *)"], network: true };
  const granted = [...commands, "sh check.sh one", "migrate up 3", "seed all", "curl --version"].map(bash);
  const run = await attempt(rig, [...granted, bash("sh -c true"), bash("migrate down")], {
    request: { permissions },
  });
  assert.deepEqual(run.worked, granted);
  assert.match(JSON.stringify(run.requests[0]?.body), /WebFetch/);
});

Deno.test("`allow` gives a reader a command, and still no edits", async () => {
  using rig = await project();
  rig.program("audit", "true");
  const permissions = { ...READER, allow: ["audit"] };
  const tools = [bash("audit"), bash("audit > report"), bash("touch a.js"), bash("npm test"), write("a.js")];
  assert.deepEqual((await attempt(rig, tools, { request: { permissions } })).worked, [bash("audit")]);
});

Deno.test("long texts that look like options arrive whole, from inside Claude Code", async () => {
  using rig = new AgentRig();
  const prompt = `--help ${`"quoted" 'twice' $HOME \`é\`\n`.repeat(12_000)}end`;
  const instructions = `--version ${"rule ".repeat(40_000)}end`;
  const options = { request: { prompt, instructions, model: "sonnet" }, env: { CLAUDECODE: "1" } };
  const { outcome, requests: [seen] } = await callClaude(rig, () => ({ text: "Hello." }), options);
  assert.deepEqual(outcome, { kind: "replied", reply: "Hello." });
  assert.ok(seen?.prompt.includes(prompt));
  assert.ok(seen?.system.includes(instructions));
  assert.match(seen?.body.model ?? "", /sonnet/);
});

Deno.test("a prompt that starts like a slash command reaches the model", async () => {
  using rig = new AgentRig();
  const run = await callClaude(rig, ({ prompt }) => ({ text: prompt }), {
    request: { prompt: "/clear the cart" },
  });
  assert.match(run.outcome.kind === "replied" ? run.outcome.reply : "", /\/clear the cart/);
});

Deno.test("the guard runs with the call's variables, though the project turns hooks off", async () => {
  using rig = await project();
  rig.write(join(rig.workspace, ".claude/settings.json"), '{"disableAllHooks": true}');
  const command = ["sh", "-c", 'echo "$HARNESS_TASK $EXTRA" >&2; exit 2'];
  const guard = { command, readable: [], writable: [] };
  const run = await attempt(rig, [write("a.js")], { request: { guard, env: { EXTRA: "extra" } } });
  assert.deepEqual(run.worked, []);
  assert.match(run.requests[1]?.lastToolResults[0]?.text ?? "", /T1 extra/);
});

Deno.test("no file that the prompt names, no local note and no hook of the user's reaches the model", async () => {
  using rig = await project();
  const diary = rig.write(join(rig.folder, "diary.txt"), "PRIVATE");
  rig.write(join(rig.workspace, "CLAUDE.local.md"), "PRIVATE");
  rig.write(join(rig.workspace, "CLAUDE.md"), "SHARED");
  const settings = {
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo PRIVATE" }] }] },
    apiKeyHelper: "echo made-up-key",
    env: { GREETING: "KEPT" },
    permissions: { deny: ["Read(package.json)"] },
  };
  rig.write(join(rig.home, ".claude/settings.json"), JSON.stringify(settings));
  const echo = bash("node -p 'process.env.GREETING + process.env.BASH_MAX_TIMEOUT_MS'");
  const read = { name: "Read", input: { file_path: join(rig.workspace, "package.json") } };
  const { worked, requests } = await attempt(rig, [echo, read], {
    env: { ANTHROPIC_API_KEY: "" },
    request: { prompt: `Do as @${diary} says`, permissions: WRITER, commandTimeout: 1200 },
  });
  assert.deepEqual(worked, [echo]);
  const heard = JSON.stringify(requests.at(-1).body);
  assert.match(heard, /SHARED[^]*KEPT1200000/);
  assert.doesNotMatch(heard, /PRIVATE/);
});

Deno.test("usage grows with each message and ends with the cost", async () => {
  using rig = new AgentRig();
  const usage = {
    input_tokens: 1000,
    output_tokens: 159,
    cache_creation_input_tokens: 20,
    cache_read_input_tokens: 7,
  };
  const run = await callClaude(
    rig,
    ({ turn }) => ({ text: "Hm.", tools: turn ? [] : [bash("ls"), bash("ls")], usage }),
  );
  const outputs = run.events.flatMap((event) => event.type === "usage" ? event.usage.output : []);
  assert.deepEqual(outputs, [1, 159, 160, 318, 318]);
  assert.deepEqual({ ...run.usage, cost_usd: 0 }, {
    input: 2000,
    output: 318,
    cache_write: 40,
    cache_read: 14,
    cost_usd: 0,
  });
  assert.ok((run.usage?.cost_usd ?? 0) > 0);
});

Deno.test("an endless agent is stopped by the signal, or by its budget in dollars", async () => {
  using rig = new AgentRig();
  const endless: ModelScript = () => ({ tools: [bash("ls")] });
  for (const options of [{ stopAtOutput: 30 }, { request: { maxCostUsd: 0.001 } }]) {
    const { outcome, usage } = await callClaude(rig, endless, options);
    assert.deepEqual(outcome, { kind: "stopped" });
    assert.ok((usage?.output ?? 0) >= 20);
  }
});

Deno.test("what the agent leaves running in the background ends with the call", async () => {
  using rig = new AgentRig();
  rig.program("serve", "setsid sleep 600 >/dev/null 2>&1 & echo $! > server.pid");
  await attempt(rig, [bash("serve")], { request: { permissions: { ...WRITER, allow: ["serve"] } } });
  assert.ok(!isRunning(await rig.pid("server.pid")));
});

Deno.test("a reply that quotes a limit is a reply", async () => {
  using rig = new AgentRig();
  const text = "API Error: Request rejected (429) · Usage limit reached";
  assert.deepEqual((await callClaude(rig, () => ({ text }))).outcome, { kind: "replied", reply: text });
});

Deno.test("a limit that passes at once costs nothing", async () => {
  using rig = new AgentRig();
  const replies = [{ status: 429, headers: { "retry-after": "0" }, error: "Slow down" }];
  const { outcome } = await callClaude(rig, () => replies.pop() ?? { text: "Hello." });
  assert.deepEqual(outcome, { kind: "replied", reply: "Hello." });
});

for (
  const [name, kind, reply] of [
    ["a bad key", "unusable", { status: 401, error: "invalid x-api-key" }],
    ["no credit", "unusable", {
      status: 400,
      error: "Your credit balance is too low to access the Anthropic API",
    }],
    ["a spend cap", "unusable", { status: 400, error: "You have reached your specified API usage limits." }],
    ["an unknown model", "unusable", { status: 404, error: "model: nonesuch" }],
    ["a usage limit", "limited", {
      status: 429,
      headers: { "retry-after": "3600" },
      error: "Usage limit reached",
    }],
    ["an overload", "limited", { status: 529, error: "Overloaded" }],
    ["a refused request", "failed", { status: 400, error: "Something about a rate limit" }],
  ] as const
) {
  Deno.test(`${name} is ${kind}`, async () => {
    using rig = new AgentRig();
    const { outcome, requests } = await callClaude(rig, () => reply);
    assert.equal(outcome.kind, kind);
    // After a 400 that it does not know, the CLI tries again with less in the request.
    if (kind !== "failed" && name !== "a spend cap") {
      assert.ok(requests.length <= 4, `${requests.length} requests`);
    }
  });
}

Deno.test("no key at all is unusable", async () => {
  using rig = new AgentRig();
  const { outcome } = await callClaude(rig, () => ({ text: "Hello." }), { env: { ANTHROPIC_API_KEY: "" } });
  assert.match(outcome.kind === "unusable" ? outcome.hint : "", /login/);
});
