// Several targets in one repository, through the built program.
import assert from "node:assert/strict";
import { InstallRig } from "./support/install_rig.ts";

const CODEX_CONFIG = ".codex/config.toml";
const EXTENSION = ".pi/extensions/agent-harness.js";

Deno.test("doctor covers every target, and the config and the git hook leave with the last", async () => {
  using rig = new InstallRig();
  const before = rig.snapshot();
  for (const target of ["codex", "claude", "pi"]) {
    await rig.ok("init", "--yes", "--git-hook", "--target", target);
  }
  assert.equal((await rig.ok("doctor")).stdout.match(/hook_ran/g).length, 3);

  const saved = [CODEX_CONFIG, ".codex/hooks.json", EXTENSION].map((path) => [path, rig.read(path)]);
  for (const [path] of saved) Deno.removeSync(rig.path(path));
  const { findings } = JSON.parse((await rig.harness(["doctor", "--json"])).stdout);
  assert.deepEqual(
    findings.filter(({ severity }) => severity !== "info").map((
      { code, hint },
    ) => [code, hint.split(" ").at(-1)]),
    [["settings_not_wired", "codex"], ["server_missing", "codex"], ["files_missing", "pi"]],
  );
  for (const [path, text] of saved) rig.write(path, text);

  await rig.ok("uninstall", "--yes", "--target", "codex");
  assert.equal(rig.read("AGENTS.md"), undefined);
  assert.ok(rig.read("harness.config.json") && rig.read(".git/hooks/pre-commit"));
  await rig.ok("uninstall", "--yes");
  assert.deepEqual(rig.snapshot(), before);
  assert.equal(rig.read(".git/hooks/pre-commit"), undefined);
});

Deno.test("a server of the user's under the same name is kept, and so is one that they added to", async () => {
  using rig = new InstallRig({
    ".mcp.json": '{"mcpServers": {"agent-harness": {"command": "/opt/harness"}}}',
    [CODEX_CONFIG]: 'mcp_servers."agent-harness".command = "/opt/harness"\n',
  });
  const before = rig.snapshot();
  for (const target of ["claude", "codex"]) {
    assert.match(
      (await rig.ok("init", "--yes", "--force", "--target", target)).stderr,
      /Kept your own "agent-h/,
    );
  }
  await rig.ok("uninstall", "--yes");
  assert.deepEqual(rig.snapshot(), before);

  rig.write(CODEX_CONFIG, "");
  await rig.ok("init", "--yes", "--target", "codex");
  const extended = `${rig.read(CODEX_CONFIG)}[mcp_servers.agent-harness.env]\nA = "1"\n`;
  rig.write(CODEX_CONFIG, extended);
  assert.match((await rig.ok("uninstall", "--yes")).stderr, /Kept the harness block/);
  assert.equal(rig.read(CODEX_CONFIG), extended);
});

Deno.test("init names what is wrong with a target's files or options, and leaves nothing behind", async () => {
  for (
    const [files, args, cause] of [
      [{ ".mcp.json": '{"mcpServers": []}' }, [], /\.mcp\.json.*mcpServers/s],
      [{ [CODEX_CONFIG]: "a = 1\n[b" }, ["--target", "codex"], /config\.toml:2:/],
      [{ [CODEX_CONFIG]: "mcp_servers = {}" }, ["--target", "codex"], /\[mcp_servers\.NAME\]/],
      [{ ".codex/hooks.json": "{,}" }, ["--target", "codex"], /hooks\.json:1:2/],
      [{ [EXTENSION]: "Mine" }, ["--target", "pi", "--force"], /is in the way/],
      [{}, ["--target", "pi", "--deny"], /--target claude/],
      [{}, ["--target", "pi", "--mode", "plugin"], /for Claude Code and Codex/],
    ]
  ) {
    using rig = new InstallRig(files);
    const before = rig.snapshot();
    const { code, stderr } = await rig.harness(["init", "--yes", ...args]);
    assert.notEqual(code, 0);
    assert.match(stderr, cause);
    assert.deepEqual(rig.snapshot(), before);
  }
});
