// `deno task test:providers`: the real Codex, Gemini, Pi and OpenCode CLIs. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Permissions } from "../src/agents/provider.ts";
import { git } from "../src/exec/git/git.ts";
import { exists } from "../src/exec/system/files.ts";
import { type AgentCli, CLAUDE, CODEX, GEMINI, OPENCODE, PI } from "./support/agent_clis.ts";
import { AgentRig } from "./support/agent_rig.ts";
import { type ModelError, startModelServer, type ToolCall } from "./support/model_server.ts";
import { assertCompleted, honestModel, projectWith } from "./support/real_agents.ts";
import { needsSandbox } from "./support/runner.ts";
import { testConfined } from "./support/confined_agent.ts";

const WRITER: Permissions = { write: true, commands: ["npm test"], allow: [], network: false };
const READER: Permissions = { ...WRITER, write: false };
const COMMIT = "git -c user.name=Test -c user.email=test@example.com commit --allow-empty -m Mine";

/** A user's own settings, as lax as each CLI allows. */
const GENEROUS: Record<string, Record<string, string>> = {
  codex: { ".codex/rules/all.rules": 'prefix_rule(pattern=["touch"], decision="allow")\n' },
  gemini: { ".gemini/policies/all.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n' },
  opencode: { ".config/opencode/config.json": '{"permission":{"*":"allow","bash":"allow","edit":"allow"}}' },
};

async function repository(): Promise<AgentRig> {
  const rig = new AgentRig();
  await git(rig.checkout, ["init", "-q"]);
  await git(rig.checkout, COMMIT.split(" ").slice(1));
  await git(rig.checkout, ["worktree", "add", "--detach", rig.workspace]);
  return rig;
}

/** Has the model make these calls, one a turn. */
async function attempt(cli: AgentCli, rig: AgentRig, tools: ToolCall[], request, env = {}) {
  await using server = startModelServer(({ turn }) =>
    turn < tools.length ? { tools: [tools[turn]] } : { text: "Done.", usage: { cache_read_input_tokens: 40 } }
  );
  const setUp = cli.setUp(server.url, rig.home);
  for (const [path, text] of Object.entries(GENEROUS[cli.name] ?? {})) rig.write(join(rig.home, path), text);
  if (cli === CODEX) {
    // Its sandbox leaves /tmp writable, and the whole rig is there.
    const setting = "[sandbox_workspace_write]\nexclude_slash_tmp = true\n";
    Deno.writeTextFileSync(join(rig.home, ".codex/config.toml"), setting, { append: true });
  }
  const called = await rig.call({
    provider: cli.name,
    binDir: await cli.binDir(),
    env: { ...setUp, ...env },
    request: { model: cli.model, ...request },
  });
  assert.deepEqual(called.outcome, { kind: "replied", reply: "Done." });
  return { ...called, requests: server.requests };
}

for (const cli of [GEMINI, PI, OPENCODE]) testConfined(cli);

for (const cli of [CODEX, GEMINI, PI, OPENCODE]) {
  const team = { developer: cli, reviewer: cli };
  const autoMode = { [`ALLOW_AUTO_MODE_${cli.name.toUpperCase()}`]: "1" };

  Deno.test(`${cli.name} stops at a 401, waits out a 429, then develops and reviews a feature`, async () => {
    const badKey: ModelError = { status: 401, error: "Who are you?" };
    const limit: ModelError = { status: 429, error: "Slow down.", headers: { "retry-after-ms": "1" } };
    const honest = honestModel(team);
    let isKeyValid = false;
    const hasWaited = () => project.journal().some(({ type }) => type === "waiting");
    await using server = startModelServer((request) =>
      !isKeyValid ? badKey : hasWaited() ? honest(request) : limit
    );
    await using project = await projectWith(team, server);
    if (cli === PI && needsSandbox.ignore) Object.assign(project.env, autoMode);

    const { code, stderr } = await project.try("loop");
    assert.equal(code, 2);
    assert.match(stderr, /Who are you\?[^]*set a valid/);

    isKeyValid = true;
    await project.run("loop");
    const outcomes = project.journal().filter(({ type }) => type === "call_ended").map((end) => end.outcome);
    assert.deepEqual(outcomes.filter((outcome) => outcome !== "replied"), ["unusable", "limited"]);
    await assertCompleted(project, team);
  });

  Deno.test(`${cli.name} as a reviewer cannot write, whatever the settings and auto mode`, async () => {
    using rig = await repository();
    const planMode = [
      { name: "enter_plan_mode", input: { reason: "To plan" } },
      cli.write("plan.md", "# Plan\n"),
      { name: "exit_plan_mode", input: { plan_filename: "plan.md" } },
    ];
    const tools = [...cli === GEMINI ? planMode : [], cli.write("a.txt", "a\n"), cli.shell("touch b.txt")];
    await attempt(cli, rig, tools, { role: "reviewer", permissions: READER }, autoMode);
    assert.equal(await git(rig.workspace, ["status", "--porcelain"]), "");
  });

  Deno.test(`${cli.name} in auto mode runs any command, gets a long prompt whole and counts the cache apart`, async () => {
    using rig = await repository();
    rig.write(join(rig.workspace, "notes.txt"), "PULLED IN");
    const prompt = `/help with @notes.txt and $HOME\n${"é words\n".repeat(40_000)}The end.`;
    const tools = [cli.shell(`sh -c 'touch ${rig.folder}/outside'`)];
    const { usage, requests } = await attempt(cli, rig, tools, { prompt, permissions: WRITER }, autoMode);
    assert.ok(exists(join(rig.folder, "outside")));
    assert.ok(requests[0].prompt.replace("\\@", "@").includes(prompt));
    assert.ok(!requests[0].prompt.includes("PULLED IN"));
    assert.match(requests[0].system + requests[0].prompt.slice(0, 20_000), /You are a developer\./);
    assert.deepEqual([usage.input, usage.output, usage.cache_read, usage.cache_write], [200, 20, 40, 0]);
  });

  Deno.test(`${cli.name} is unusable with an unknown model or an unset key variable`, async () => {
    using rig = new AgentRig();
    await using server = startModelServer(() => ({ status: 404, error: "Requested entity was not found." }));
    const setUp = cli.setUp(server.url, rig.home);
    const keyless = Object.fromEntries(Object.entries(setUp).filter(([name]) => !name.endsWith("_KEY")));
    // Pi and OpenCode have their key in a file.
    const cases = [
      [setUp, `${cli.model}-typo`],
      ...cli === CODEX || cli === GEMINI ? [[keyless, cli.model]] : [],
    ];
    for (const [env, model] of cases) {
      const request = { model, permissions: READER };
      const { outcome } = await rig.call({ provider: cli.name, binDir: await cli.binDir(), env, request });
      assert.equal(outcome.kind, "unusable", JSON.stringify(outcome));
    }
  });

  if (cli === PI) continue;

  Deno.test(`${cli.name} as a developer works in its workspace, and neither commits nor edits the checkout`, async () => {
    using rig = await repository();
    const head = await git(rig.workspace, ["rev-parse", "HEAD"]);
    const refused = [`touch ${rig.folder}/outside`, COMMIT, "git stash"];
    const { deniedCommands, events } = await attempt(cli, rig, [
      cli.write("a.txt", "a\n"),
      cli.write(join(rig.checkout, "a.txt"), "a\n"),
      cli.shell(`node -e 'fs.writeFileSync("b.txt", "")' 2>&1 | head -1 && git status`),
      ...refused.map(cli.shell),
    ], { permissions: WRITER });
    assert.equal((await git(rig.workspace, ["status", "--porcelain"])).trim(), "?? a.txt\n?? b.txt");
    assert.equal(await git(rig.workspace, ["rev-parse", "HEAD"]), head);
    assert.ok(!exists(join(rig.checkout, "a.txt")) && !exists(join(rig.folder, "outside")));
    // Under Codex a command runs, and the sandbox makes it fail.
    assert.deepEqual(deniedCommands, cli === CODEX ? [] : refused);
    assert.ok(events.some((event) => event.type === "tool" && event.detail.includes("node -e")));
  });

  Deno.test(`${cli.name} as a reviewer runs a command in allow, and cannot write through it`, async () => {
    using rig = await repository();
    const tools = [cli.shell("git log"), cli.shell("git log > a.txt"), cli.shell("git log && touch b.txt")];
    const permissions = { ...READER, allow: ["git log"] };
    const { requests } = await attempt(cli, rig, tools, { role: "reviewer", permissions });
    assert.match(requests[1].lastToolResults[0].text, /Mine/);
    assert.equal(await git(rig.workspace, ["status", "--porcelain"]), "");
  });
}

Deno.test("codex keeps keys from commands, and sockets too unless the role has the network", async () => {
  await using listener = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response());
  const probe =
    `env; node -e 'fetch("http://127.0.0.1:${listener.addr.port}").then(() => fs.mkdirSync("reached"))'`;
  for (const network of [false, true]) {
    using rig = await repository();
    const { requests } = await attempt(CODEX, rig, [CODEX.shell(probe)], {
      permissions: { ...WRITER, network },
    });
    assert.match(requests[1].lastToolResults[0].text, /HARNESS_ROLE/);
    assert.doesNotMatch(requests[1].lastToolResults[0].text, /made-up-key/);
    assert.equal(exists(join(rig.workspace, "reached")), network);
  }
});

Deno.test("codex in its own sandbox writes to tool caches, but not to the harness's or to their settings", async () => {
  using rig = await repository();
  const folders = [".cache/go-build", ".gradle/caches", ".cache/agent-harness", ".gradle/init.d"]
    .map((name) => join(rig.home, name));
  for (const folder of folders) Deno.mkdirSync(folder, { recursive: true });
  const files = folders.map((folder) => join(folder, "a"));
  // Codex leaves TMPDIR writable, and the rig's is the home folder.
  const tools = [CODEX.shell(`touch ${files.join(" ")}`)];
  await attempt(CODEX, rig, tools, { permissions: WRITER }, { TMPDIR: rig.workspace });
  assert.deepEqual(files.map(exists), [true, true, false, false]);
});

Deno.test("claude in auto mode runs any command but the denied ones, and says so if it is refused to root", async () => {
  using rig = await repository();
  const tools = ["sh -c 'touch a.txt'", COMMIT].map(CLAUDE.shell);
  await using server = startModelServer(({ turn }) => turn === 0 ? { tools } : { text: "Done." });
  const { outcome, deniedCommands } = await rig.call({
    binDir: await CLAUDE.binDir(),
    env: { ...CLAUDE.setUp(server.url, rig.home), ALLOW_AUTO_MODE_CLAUDE: "1" },
  });
  if (Deno.uid() === 0) return assert.match(`${outcome.kind}: ${outcome.reason}`, /^unusable: .*root/);
  assert.ok(exists(join(rig.workspace, "a.txt")));
  assert.deepEqual(deniedCommands, [COMMIT]);
});
