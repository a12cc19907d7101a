// detect, init and uninstall, through the built program.
import assert from "node:assert/strict";
import { stamped } from "../src/tools/install/generated.ts";
import { hookSettings } from "../src/tools/install/hook_lines.ts";
import { installedAgentName } from "../src/tools/install/layout.ts";
import { VERSION } from "../src/exec/system/self.ts";
import { InstallRig, SETTINGS } from "./support/install_rig.ts";

const REVIEWER = ".claude/agents/reviewer.md";
const PLANNER = ".claude/agents/planner.md";
const MANIFEST = ".claude/agent-harness.json";
const OWN_HOOK = { type: "command", command: "./lint.sh" };

Deno.test("detect shows the plan, and init asks before it follows it", async () => {
  using rig = new InstallRig({ "package.json": '{"scripts": {"test": "node --test"}}', "src/a.js": "" });
  const before = rig.snapshot();
  assert.match((await rig.ok("detect")).stdout, /create +harness\.config\.json +checks: npm test/);
  const planned = JSON.parse((await rig.ok("detect", "--json")).stdout);
  assert.equal((await rig.harness(["init"], { stdin: "n\n" })).code, 1);
  const unanswered = await rig.harness(["init"]);
  assert.equal(unanswered.code, 2);
  assert.match(unanswered.stderr, /--yes/);
  assert.deepEqual(rig.snapshot(), before);

  assert.equal((await rig.harness(["init"], { stdin: "Y\r\n", cwd: "src" })).code, 0);
  const added = Object.entries(rig.snapshot()).filter(([path, it]) => it !== "folder" && !(path in before));
  assert.deepEqual(added.map(([path]) => path).sort(), planned.changes.map(({ path }) => path).sort());
  assert.deepEqual(rig.json("harness.config.json").checks, { test: "npm test" });
  assert.ok(rig.json(rig.json("harness.config.json").$schema).properties.checks);
  assert.equal(installedAgentName(rig.root, "reviewer"), "reviewer");
  assert.doesNotMatch(rig.json(SETTINGS).permissions.allow.join(), /approve|clear|uninstall|harness \*/);
  assert.match((await rig.ok("init")).stdout, /Nothing to change/);

  rig.write("specs/x/plan.md", "Mine");
  await rig.ok("uninstall", "--yes");
  assert.equal(rig.read("specs/x/plan.md"), "Mine");
  Deno.removeSync(rig.path("specs"), { recursive: true });
  assert.deepEqual(rig.snapshot(), before);
  assert.match((await rig.ok("uninstall")).stdout, /Nothing to change/);
});

Deno.test("init follows the style of the settings", async () => {
  using rig = new InstallRig({ [SETTINGS]: '{\r\n\t"permissions": { "allow": ["Read"] }\r\n}' });
  await rig.ok("init", "--yes");
  assert.match(rig.read(SETTINGS), /\["Read", "Bash.*\] \},\r\n\t"hooks": \{\r\n\t\t"PreToolUse": \[\r\n/);
  assert.doesNotMatch(rig.read(SETTINGS), /[^\r]\n|\n\t* /);
});

Deno.test("what the user adds after init survives another init and uninstall", async () => {
  using rig = new InstallRig();
  await rig.ok("init", "--yes");
  rig.editJson(SETTINGS, (settings) => {
    settings.hooks.Stop[0].hooks.push(OWN_HOOK);
    settings.hooks.PreToolUse.push({ hooks: [OWN_HOOK] });
    settings.permissions.allow.push("Read");
  });
  rig.write("CLAUDE.md", `# Shop\n\n${rig.read("CLAUDE.md")}\nUse tabs.\n`);
  rig.write(REVIEWER, `${rig.read(REVIEWER)}Be kind.\n`);
  rig.write("harness.config.json", '{"checks": {"test": "make"}}');
  const edited = rig.snapshot();
  assert.match((await rig.ok("init", "--yes")).stderr, /Kept \.claude\/agents\/reviewer\.md/);
  assert.deepEqual(rig.snapshot(), edited);

  await rig.ok("uninstall", "--yes");
  const own = [{ hooks: [OWN_HOOK] }];
  assert.deepEqual(rig.json(SETTINGS), {
    permissions: { allow: ["Read"] },
    hooks: { PreToolUse: own, Stop: own },
  });
  assert.equal(rig.read("CLAUDE.md"), "# Shop\n\nUse tabs.\n");
  for (const path of [REVIEWER, "harness.config.json"]) assert.equal(rig.snapshot()[path], edited[path]);
  assert.equal(rig.read(PLANNER), undefined);
});

Deno.test("init upgrades untouched files, and --force the edited ones but no policy", async () => {
  using rig = new InstallRig();
  await rig.ok("init", "--yes");
  const fresh = rig.snapshot();
  rig.write(PLANNER, stamped("---\nname: planner\n---\nAn earlier prompt\n").replaceAll("\n", "\r\n"));
  rig.write(".claude/agents/retired.md", stamped("No longer shipped\n"));
  rig.editJson(MANIFEST, (manifest) => manifest.files[".claude/agents/retired.md"] = "");
  rig.write(SETTINGS, rig.read(SETTINGS).replaceAll(VERSION, "0.0.1").replace("|Glob", ""));
  await rig.ok("init", "--yes");
  assert.deepEqual(rig.snapshot(), fresh);

  rig.write(REVIEWER, `${rig.read(REVIEWER)}Be kind.\n`);
  rig.write("CLAUDE.md", rig.read("CLAUDE.md").replace("## agent-harness", "## Ours"));
  rig.write("harness.config.json", "{}");
  assert.match((await rig.ok("init", "--yes")).stderr, /Kept the harness block/);
  await rig.ok("init", "--yes", "--force");
  for (const path of [REVIEWER, "CLAUDE.md"]) assert.equal(rig.snapshot()[path], fresh[path]);
  assert.equal(rig.read("harness.config.json"), "{}");

  rig.editJson(MANIFEST, (manifest) => manifest.version = "99.0.0");
  assert.equal((await rig.harness(["init", "--yes"])).code, 1);
});

Deno.test("the user's own agents keep their files and their names, even with --force", async () => {
  using rig = new InstallRig({
    [REVIEWER]: "Mine",
    ".claude/agents/team/plans.md": "---\r\nname: 'planner'\r\n---",
  });
  assert.match(
    (await rig.ok("init", "--yes", "--force")).stderr,
    /your own "reviewer".*reviewer\.harness\.md/,
  );
  assert.equal(rig.read(REVIEWER), "Mine");
  assert.equal(installedAgentName(rig.root, "reviewer"), "reviewer-harness");
  assert.equal(installedAgentName(rig.root, "planner"), "planner-harness");
});

Deno.test("links stay links and files keep their modes", async () => {
  using rig = new InstallRig({ "AGENTS.md": "# Shop\n" });
  rig.write(SETTINGS, "{}", 0o664);
  Deno.symlinkSync("AGENTS.md", rig.path("CLAUDE.md"));
  for (const _target of ["present", "missing"]) {
    const before = rig.snapshot();
    await rig.ok("init", "--yes");
    assert.equal(rig.snapshot()["CLAUDE.md"], "link to AGENTS.md");
    assert.match(rig.read("AGENTS.md"), /harness:begin/);
    await rig.ok("uninstall", "--yes");
    assert.deepEqual(rig.snapshot(), before);
    if (rig.read("AGENTS.md")) Deno.removeSync(rig.path("AGENTS.md"));
  }
});

Deno.test("init names what is wrong and leaves nothing behind", async () => {
  for (
    const [path, content, cause] of [
      [SETTINGS, '{\n  // mine\n  "model": "opus"\n}', /settings\.json:2:3: .*comment/],
      [SETTINGS, '{"model": "opus",}', /trailing comma/],
      [SETTINGS, '{"model": 5}', /settings\.json: model: /],
      [SETTINGS, "[]", /top level/],
      [SETTINGS, '{"hooks": {"Stop": {}}}', /hooks\.Stop: Expected an array/],
      ["CLAUDE.md", "<!-- harness:begin v1.0 -->\nMine", /never closes/],
      ["CLAUDE.md", Uint8Array.of(0x63, 0xe9), /not UTF-8/],
      [".claude/commands", "A file where a folder belongs", /Cannot change \.claude\/commands/],
      [MANIFEST, '{"files": {"../outside": ""}}', /agent-harness\.json: files/],
    ]
  ) {
    using rig = new InstallRig({ [path]: content });
    const before = rig.snapshot();
    const { code, stderr } = await rig.harness(["init", "--yes"]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
    assert.deepEqual(rig.snapshot(), before);
  }
});

Deno.test("--print-settings prints the settings and leaves the file alone", async () => {
  using rig = new InstallRig({ [SETTINGS]: "{}" });
  const { hooks, permissions } = JSON.parse(
    (await rig.ok("init", "--yes", "--print-settings", "--deny")).stdout,
  );
  assert.deepEqual(hooks, hookSettings(false));
  assert.ok(permissions.deny.includes("Edit(/harness.config.json)"));
  assert.equal(rig.read(SETTINGS), "{}");
  assert.match(rig.read(REVIEWER), /name: reviewer/);
});

Deno.test("init replaces the older tool, and keeps its config, specs and the user's files", async () => {
  const python = (name) => ({
    type: "command",
    command: `python3 "$CLAUDE_PROJECT_DIR/.claude/hooks/${name}.py"`,
  });
  const kept = {
    "harness.config.json": '{"retries": {"mechanical": 5}}',
    "specs/_active.json": '{\n  "feature": "loans"\n}',
    ".claude/hooks/mine.py": "pass",
    [PLANNER]: "My planner",
  };
  using rig = new InstallRig({
    ...kept,
    ".claude/.harness/manifest.json": '{"version": "1.0", "filesAdded": []}',
    ".claude/hooks/commit-gate.py": "pass",
    ".claude/scripts/version.py": "pass",
    ".claude/agents/planner.harness.md": "Its planner",
    [REVIEWER]: "Its reviewer, edited",
    "CLAUDE.md": "# Shop\n\n<!-- harness:begin v1.0 -->\nRun python\n<!-- harness:end -->\n",
    [SETTINGS]: JSON.stringify({
      hooks: {
        PreToolUse: [{ matcher: "Bash", hooks: [python("commit-gate"), python("mine")] }],
        SessionEnd: [1, 2].map(() => ({ hooks: [{ ...python("trace-emitter"), _harness: true }] })),
      },
    }),
  });
  await rig.ok("init", "--yes");
  assert.deepEqual(rig.read(SETTINGS).match(/[\w-]+\.py|SessionEnd/g), ["mine.py"]);
  assert.equal(installedAgentName(rig.root, "reviewer"), "reviewer");
  assert.equal(installedAgentName(rig.root, "planner"), "planner-harness");
  assert.equal(rig.read(`.git/agent-harness/replaced/${REVIEWER}`), "Its reviewer, edited");
  await rig.ok("doctor");

  await rig.ok("uninstall", "--yes");
  assert.equal(rig.read("CLAUDE.md"), "# Shop\n");
  for (const [path, text] of Object.entries(kept)) assert.equal(rig.read(path), text);
  const left = Object.entries(rig.snapshot()).filter(([, it]) => it !== "folder").map(([path]) => path);
  assert.deepEqual(left.sort(), [...Object.keys(kept), "CLAUDE.md", SETTINGS].sort());
});

Deno.test("a plugin uninstalls cleanly, and never overwrites another plugin", async () => {
  using rig = new InstallRig({
    "ours/README.md": "Mine",
    "theirs/.claude-plugin/plugin.json": '{"name": "x"}',
  });
  const before = rig.snapshot();
  assert.equal((await rig.harness(["init", "theirs", "--mode", "plugin", "--yes", "--force"])).code, 1);
  await rig.ok("init", "ours", "--mode", "plugin", "--yes");
  assert.match((await rig.ok("doctor", "ours")).stdout, /hook_ran/);
  await rig.ok("uninstall", "ours", "--yes");
  assert.deepEqual(rig.snapshot(), before);
});
