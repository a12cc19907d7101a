// What init writes, loaded by the real Claude Code CLI. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { HOOK_EVENTS, hookArguments, MARKER } from "../src/tools/install/hook_lines.ts";
import { installedAgentName } from "../src/tools/install/layout.ts";
import { parseSettings } from "../src/tools/install/settings_schema.ts";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { InstallRig, SETTINGS } from "./support/install_rig.ts";
import { startModelServer } from "./support/model_server.ts";

async function claude(rig, server, args, stdin = "") {
  const env = claudeEnv(server.url, rig.home);
  const result = await rig.run([join(await claudeBinDir(), "claude"), ...args], { env, stdin });
  assert.equal(result.code, 0, result.stdout + result.stderr);
  return result;
}

/** Types `command`, runs `next` and dispatches the reviewer, with a recorder in the program's place. */
async function assertWired(rig, command, args = []) {
  rig.write(MARKER, '{"v":1}\n');
  rig.replaceProgram('[ "$1" = mcp ] || cat >/dev/null; echo "$@" >>"$HOME/calls"');
  const subagent_type = installedAgentName(rig.root, "reviewer");
  const steps = [
    { name: "Bash", input: { command: "agent-harness use --new 'add loans'" } },
    { name: "Bash", input: { command: "agent-harness next" } },
    { name: "Bash", input: { command: "agent-harness approve loans" } },
    {
      name: "Agent",
      input: { description: "Review", prompt: "Go", subagent_type, run_in_background: false },
    },
  ];
  await using server = startModelServer(({ agentId, turn }) => {
    return agentId || !steps[turn] ? { text: "Done" } : { tools: [steps[turn]] };
  });
  await claude(rig, server, ["-p", ...args], `${command} add loans`);

  assert.match(server.requests[0].prompt, /<request>\nadd loans\n<\/request>/);
  const reviewer = server.requests.find(({ agentId }) => agentId);
  assert.match(reviewer.system, /You decide whether a change meets its criteria/);
  assert.match(JSON.stringify(reviewer.body.messages), /# Review taxonomy/);
  const unfired = ["PostToolUseFailure", "PreCompact"];
  const hooks = HOOK_EVENTS.filter(({ event }) => !unfired.includes(event))
    .map(({ event }) => hookArguments(event).join(" "));
  const calls = new Set(rig.read("../../calls").trim().split("\n"));
  assert.deepEqual(calls, new Set([...hooks, "mcp", "use --new add loans", "next"]));
}

Deno.test("Claude Code runs /feature, its hooks and its reviewer", async () => {
  using rig = new InstallRig();
  await rig.ok("init", "--yes");
  await assertWired(rig, "/feature");
});

Deno.test("Claude Code runs ours where the user has a command, agent and skill of the same names", async () => {
  using rig = new InstallRig({
    ".claude/commands/feature.md": "Mine",
    ".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Mine\n---\nMine",
    ".claude/skills/review-taxonomy/SKILL.md": "---\nname: review-taxonomy\ndescription: Mine\n---\nMine",
  });
  assert.match((await rig.ok("init", "--yes")).stderr, /type \/feature\.harness /);
  await assertWired(rig, "/feature.harness");
});

Deno.test("Claude Code validates the plugin and runs it", async () => {
  using rig = new InstallRig();
  await rig.ok("init", "../plugin", "--mode", "plugin", "--yes");
  await using server = startModelServer(() => ({ text: "Unused" }));
  for (const path of ["../plugin", "../plugin/.claude-plugin/plugin.json"]) {
    await claude(rig, server, ["plugin", "validate", "--strict", path]);
  }
  await claude(rig, server, ["plugin", "validate", "--profile", "directory", "../plugin"]);
  await assertWired(rig, "/agent-harness:feature", ["--plugin-dir", "../plugin"]);
});

Deno.test("parseSettings refuses the settings whose hooks Claude Code drops", async () => {
  using rig = new InstallRig();
  await using server = startModelServer(() => ({ text: "Done" }));
  const start = '"SessionStart": [{"hooks": [{"type": "command", "command": ": > ran"}]}]';
  const badHook = '[{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}]';
  for (
    const [text, isValid] of [
      [`\uFEFF{"hooks": {${start}, "Stop": ${badHook}}, "unknown": 1}`, true],
      [`{"hooks": {${start}, "PreToolUse": ${badHook}}}`, false],
      [`{"hooks": {${start}},}`, false],
      [`{"hooks": {${start}}, "model": 5}`, false],
    ]
  ) {
    rig.write(SETTINGS, text);
    await claude(rig, server, ["-p"], "Hello");
    assert.equal(rig.read("ran") !== undefined, isValid, text);
    if (isValid) Deno.removeSync(rig.path("ran"));
    (isValid ? assert.doesNotThrow : assert.throws)(() => parseSettings(text, SETTINGS));
  }
});

Deno.test("Claude Code connects to the server, which has no tools for a teammate without the program", async () => {
  using rig = new InstallRig();
  await using server = startModelServer(() => ({ text: "Done" }));
  async function assertConnects(hasTools, ...args) {
    const { stdout } = await claude(rig, server, ["-p", "--verbose", "--output-format=json", ...args], "Hi");
    const { mcp_servers, tools } = JSON.parse(stdout).find(({ subtype }) => subtype === "init");
    assert.deepEqual(mcp_servers.map(({ status }) => status), ["connected"]);
    assert.equal(tools.some((name) => name.endsWith("harness_next")), hasTools);
  }
  await rig.ok("init", "../plugin", "--mode", "plugin", "--yes");
  await assertConnects(true, "--plugin-dir", "../plugin");
  await rig.ok("init", "--yes");
  await assertConnects(true);
  Deno.removeSync(join(rig.bin, "agent-harness"));
  await assertConnects(false);
});
