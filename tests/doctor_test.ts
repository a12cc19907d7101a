// doctor and compat, through the built program.
import assert from "node:assert/strict";
import { VERSION } from "../src/exec/system/self.ts";
import { InstallRig, SETTINGS, SYSTEM_PATH } from "./support/install_rig.ts";

const MANIFEST = ".claude/agent-harness.json";

async function faults(rig, options?) {
  const { code, stdout } = await rig.harness(["doctor", "--json"], options);
  const { healthy, findings } = JSON.parse(stdout);
  const codes = findings.filter(({ severity }) => severity !== "info").map(({ code }) => code).sort();
  assert.deepEqual([code, healthy], codes.length > 0 ? [1, false] : [0, true]);
  return codes;
}

async function installed() {
  const rig = new InstallRig();
  await rig.ok("init", "--yes");
  return rig;
}

Deno.test("doctor passes a bare project, and fires a hook line without touching an installed one", async () => {
  using rig = new InstallRig();
  assert.match((await rig.ok("doctor")).stdout, /info +harness_not_initialized/);
  await rig.ok("init", "--yes");
  const before = rig.snapshot();
  assert.match((await rig.ok("doctor")).stdout, /info +hook_ran/);
  assert.deepEqual(rig.snapshot(), before);
});

Deno.test("doctor shows the commands of the checks and the set-up", async () => {
  using rig = new InstallRig();
  rig.write("harness.config.json", '{"checks": {"lint": "sh lint"}, "workspace": {"setup": "sh deps"}}');
  assert.match(
    (await rig.ok("doctor")).stdout,
    /checks +lint: sh lint \(from harness.config.json\)\ninfo +setup .*: sh deps /,
  );
});

Deno.test("doctor reports independent faults in one run", async () => {
  using rig = await installed();
  rig.write("harness.config.json", '{"retries": 3}');
  rig.write(".harness/rules.toml", "[layers");
  rig.write(SETTINGS, `// mine\n${rig.read(SETTINGS)}`);
  rig.write(".claude/settings.local.json", '{"disableAllHooks": true}');
  rig.write(".claude/agents/planner.md", `${rig.read(".claude/agents/planner.md")}More`);
  Deno.removeSync(rig.path(".claude/agents/reviewer.md"));
  rig.editJson(MANIFEST, (manifest) => manifest.version = "0.0.1");
  assert.deepEqual(await faults(rig), [
    "config_invalid",
    "files_missing",
    "files_modified",
    "hooks_disabled",
    "rules_invalid",
    "settings_invalid",
    "templates_stale",
  ]);
});

Deno.test("doctor finds hook lines that are gone, changed or switched off", async () => {
  using rig = await installed();
  rig.write(SETTINGS, rig.read(SETTINGS).replace("|PowerShell", ""));
  assert.deepEqual(await faults(rig), ["templates_stale"]);
  rig.editJson(SETTINGS, ({ hooks }) => {
    hooks.PreToolUse[0].matcher = "Bash";
    hooks.Stop[0].hooks[0].command += " || true";
  });
  assert.deepEqual(await faults(rig), ["hooks_missing", "hooks_modified"]);
  rig.write(SETTINGS, "{}");
  rig.write("../../.claude/settings.json", '{"disableAllHooks": true}');
  assert.deepEqual(await faults(rig), ["hooks_disabled", "settings_not_wired"]);
  rig.write(SETTINGS, '{"disableAllHooks": false}');
  await rig.ok("init", "--yes");
  assert.deepEqual(await faults(rig), []);
});

Deno.test("doctor finds a program on PATH that is missing, broken or too old", async () => {
  using rig = await installed();
  assert.deepEqual(await faults(rig, { env: { PATH: SYSTEM_PATH } }), ["binary_not_on_path"]);
  rig.replaceProgram("echo Unknown command >&2; exit 1");
  assert.deepEqual(await faults(rig), ["hook_failed"]);
  rig.replaceProgram(`echo '{"pong": "0.0.1"}'`);
  assert.deepEqual(await faults(rig), ["binary_outdated"]);
});

Deno.test("doctor finds a provider that the config names and the machine lacks", async () => {
  const config = {
    roles: { reviewer: { provider: "mine" } },
    providers: { mine: { command: ["./absent"] } },
  };
  using rig = new InstallRig({ "harness.config.json": JSON.stringify(config) });
  assert.deepEqual(await faults(rig), ["provider_missing"]);
});

Deno.test("doctor finds a program that the set-up or a check starts, unless the set-up may bring it", async () => {
  using rig = new InstallRig({ justfile: "test:\n  true\n" });
  assert.match((await rig.ok("detect")).stdout, /checks: just test \(from justfile\)/);
  Deno.removeSync(rig.path("justfile"));
  rig.write("Makefile", "lint:\n\t@absent-linter run\n");
  assert.match(
    (await rig.harness(["doctor"])).stdout,
    /Cannot find absent-linter, which the check lint starts/,
  );
  const faultsWith = (test, setup = "") => {
    rig.write("harness.config.json", JSON.stringify({ checks: { test }, workspace: { setup } }));
    return faults(rig);
  };
  assert.deepEqual(await faultsWith("cd app && CI=1 absent-runner"), ["program_missing"]);
  assert.deepEqual(await faultsWith("./absent.sh"), ["program_missing"]);
  assert.deepEqual(await faultsWith("vendor/bin/unit", "absent-manager install"), ["program_missing"]);
  rig.write("../bin/pip", "#!/bin/sh\n", 0o755);
  assert.deepEqual(await faultsWith("absent-runner", "pip install -e ."), []);
  assert.deepEqual(await faultsWith("bun test", "pip install -e ."), ["program_missing"]);
  rig.write(
    "harness.config.json",
    JSON.stringify({ checks: { test: "true" }, workspace: { copy: [".env"] } }),
  );
  assert.deepEqual(await faults(rig), ["copy_missing"]);
});

Deno.test("doctor finds an old git or agent, a broken agent, and a missing identity", async () => {
  using rig = new InstallRig();
  const program = (name, script) => rig.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  program("claude", "echo '2.1.120 (Claude Code)'");
  program("git", `case "$*" in *--version) echo git version 2.30.9;; *) PATH=${SYSTEM_PATH} git "$@";; esac`);
  assert.deepEqual(await faults(rig), ["git_outdated", "provider_outdated"]);
  Deno.removeSync(rig.path("../bin/git"));
  program("claude", "exit 1");
  rig.write("../../.gitconfig", "[user]\nuseConfigOnly = true\n");
  assert.deepEqual(await faults(rig), ["identity_missing", "provider_broken"]);
});

Deno.test("doctor misses a check and the default agent once work is queued", async () => {
  using rig = new InstallRig({ "specs/_queue.json": '{"features": [{"id": "a", "description": "A"}]}' });
  assert.deepEqual(await faults(rig), ["checks_missing", "provider_missing"]);
});

Deno.test("doctor finds a list of hosts that cannot be enforced, and a queue that cannot be read", async () => {
  const config = { sandbox: { enabled: false, network: ["example.test"] } };
  using rig = new InstallRig({ "harness.config.json": JSON.stringify(config), "specs/_queue.json": "[oops" });
  rig.write("../bin/claude", "#!/bin/sh\n", 0o755);
  assert.deepEqual(await faults(rig), ["sandbox_invalid", "store_invalid"]);
});

Deno.test("doctor warns of a mistyped key in the config", async () => {
  using rig = new InstallRig({ "harness.config.json": JSON.stringify({ loop: { agentTimeout: 60 } }) });
  assert.deepEqual(await faults(rig), ["config_unknown_key"]);
});

Deno.test("doctor shows each provider's version, a fallback's too, and a role that one may not play", async () => {
  const roles = { default: { provider: "pi", fallback: "antigravity" } };
  using rig = new InstallRig({
    "harness.config.json": JSON.stringify({ roles, sandbox: { enabled: false } }),
  });
  for (const program of ["pi", "agy"]) {
    rig.write(`../bin/${program}`, `#!/bin/sh\necho ${program}-1.2\n`, 0o755);
  }
  const { stdout } = await rig.harness(["doctor"]);
  assert.match(stdout, /pi: pi-1\.2[^]*antigravity: agy-1\.2/);
  assert.deepEqual(await faults(rig), ["provider_refused", "provider_refused"]);
  assert.deepEqual(
    await faults(rig, { env: { ALLOW_AUTO_MODE_PI: "1", ALLOW_AUTO_MODE_ANTIGRAVITY: "1" } }),
    [],
  );
});

Deno.test("compat exits 3 with one line only for a requirement that is not met", async () => {
  using rig = new InstallRig();
  assert.deepEqual(await rig.harness(["compat", "--require", VERSION]), { code: 0, stdout: "", stderr: "" });
  const unmet = await rig.harness(["compat", "--require", "99"]);
  assert.equal(unmet.code, 3);
  assert.match(unmet.stderr, /^.+\n$/);
  assert.equal((await rig.harness(["compat", "--require", "soon"])).code, 2);
  assert.equal((await rig.harness(["compat"])).code, 2);
});
