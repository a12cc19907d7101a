// The installed shell lines, run as Claude Code and git run them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { hookEvents, hookLine, MARKER } from "../src/tools/install/hook_lines.ts";
import { VERSION } from "../src/exec/system/self.ts";
import { InstallRig, snapshot, SYSTEM_PATH } from "./support/install_rig.ts";

const ACTIVE = '{"v":1,"feature":"loans"}';

function fire(rig, line, { stdin = "{}", PATH = rig.env.PATH } = {}) {
  return rig.run(["/bin/sh", "-c", line], { cwd: "..", stdin, env: { CLAUDE_PROJECT_DIR: rig.root, PATH } });
}

Deno.test("a hook line starts the program only while a feature is active", async () => {
  using rig = new InstallRig();
  rig.replaceProgram('echo "$@"; exit 2');
  for (const marker of [undefined, "", '{\n  "feature": "loans"\n}']) {
    if (marker !== undefined) rig.write(MARKER, marker);
    for (const row of hookEvents(true)) {
      assert.deepEqual(await fire(rig, hookLine(row), { PATH: rig.bin }), {
        code: 0,
        stdout: "",
        stderr: "",
      });
    }
  }
  rig.write(MARKER, ACTIVE);
  const stdout = `hook post-tool-use-failure --templates ${VERSION}\n`;
  assert.deepEqual(await fire(rig, hookLine({ event: "PostToolUseFailure" })), {
    code: 2,
    stdout,
    stderr: "",
  });
});

Deno.test("a missing or outdated program warns and lets the call through", async () => {
  using rig = new InstallRig({ [MARKER]: ACTIVE });
  const line = hookLine({ event: "PreToolUse" });
  const missing = await fire(rig, line, { PATH: SYSTEM_PATH });
  const outdated = await fire(rig, line.replace(VERSION, "99.0.0"));
  assert.deepEqual([missing.code, outdated.code], [0, 0]);
  assert.match(JSON.parse(missing.stdout).systemMessage, /not on PATH/);
  assert.match(JSON.parse(outdated.stdout).systemMessage, /older than .*99\.0\.0/);
});

const THEIRS = "#!/bin/sh\nset -e\necho theirs ran >&2\nexit 0";
const GIT_SETUPS = {
  "no hook": {},
  "a hook of the user's": { files: { ".git/hooks/pre-commit": THEIRS } },
  "core.hooksPath": { hooksPath: "githooks", files: { "githooks/pre-commit": THEIRS } },
  "husky's layout": {
    hooksPath: ".husky/_",
    files: {
      ".husky/_/h": "sh -e .husky/pre-commit",
      ".husky/_/pre-commit": "#!/bin/sh\n. .husky/_/h",
      ".husky/pre-commit": "echo theirs ran >&2\n",
    },
  },
};

for (const [name, { files, hooksPath }] of Object.entries(GIT_SETUPS)) {
  Deno.test(`--git-hook gates commits beside ${name}`, async () => {
    using rig = new InstallRig();
    for (const [path, text] of Object.entries(files ?? {})) rig.write(path, text, 0o755);
    if (hooksPath) await rig.run(["git", "config", "core.hooksPath", hooksPath]);
    const state = () => [rig.snapshot(), snapshot(rig.path(".git/hooks"))];
    const commit = () => rig.run(["git", "commit", "--allow-empty", "-m", "x"]);
    const before = state();
    await rig.ok("init", "--yes", "--git-hook");
    assert.match((await rig.ok("init", "--git-hook")).stdout, /Nothing to change/);
    assert.equal(rig.snapshot()[".husky/_/pre-commit"], before[0][".husky/_/pre-commit"]);

    rig.replaceProgram('echo "$@" >&2; exit 1');
    const idle = await commit();
    assert.deepEqual([idle.code, idle.stderr], [0, files ? "theirs ran\n" : ""]);
    rig.write(MARKER, ACTIVE);
    const gated = await commit();
    assert.deepEqual([gated.code, gated.stderr], [1, "hook pre-commit\n"]);

    Deno.removeSync(rig.path("specs"), { recursive: true });
    await rig.ok("uninstall", "--yes");
    assert.deepEqual(state(), before);
  });
}

Deno.test("--git-hook goes into lefthook's local config", async () => {
  for (const local of [{}, { "lefthook-local.yml": "colors: false" }]) {
    using rig = new InstallRig({ "lefthook.yml": "pre-commit: {}\n", ...local });
    const before = rig.snapshot();
    await rig.ok("init", "--yes", "--git-hook");
    assert.match(rig.read("lefthook-local.yml"), /^pre-commit:.*run: .*hook pre-commit/s);
    assert.equal(rig.read(".git/hooks/pre-commit"), undefined);
    await rig.ok("uninstall", "--yes");
    assert.deepEqual(rig.snapshot(), before);
  }
});

Deno.test("--git-hook prints the line where it cannot safely add it", async () => {
  using rig = new InstallRig();
  rig.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\n", 0o755);
  assert.match((await rig.ok("init", "-y", "--git-hook")).stderr, /not a shell script.*\n.*hook pre-commit/);
  assert.equal(rig.read(".git/hooks/pre-commit"), "#!/usr/bin/env python3\n");
  await rig.run(["git", "config", "--global", "core.hooksPath", join(rig.home, "hooks")]);
  assert.match((await rig.ok("init", "-y", "--git-hook")).stderr, /other repositories/);
});
