import assert from "node:assert/strict";
import { join } from "node:path";
import { AgentRig, until } from "../../tests/support/agent_rig.ts";
import { needsSandbox } from "../../tests/support/runner.ts";
import { configSchema } from "../core/config.ts";
import { findExecutable } from "./system/executable.ts";
import { exists, listFolder, readText } from "./system/files.ts";
import { StartError } from "./system/process.ts";
import { workspaceRoot } from "./places.ts";
import { createRunner } from "./runner.ts";
import { explainRefusals } from "./sandbox/refusals.ts";
import { processesWith } from "../../scripts/tools.ts";

/** A checkout and a workspace in the harness's own layout, all under a temporary folder. */
class Scene extends AgentRig {
  readonly stateDir = join(this.checkout, ".git/agent-harness");
  readonly config;
  readonly runner;
  readonly own: string;

  constructor(sandbox = {}) {
    super();
    this.config = configSchema.parse({
      workspace: { root: this.folder },
      sandbox: { writable: [this.folder, this.checkout, join(this.checkout, "src")], ...sandbox },
    });
    const repository = {
      root: this.checkout,
      commonDir: join(this.checkout, ".git"),
      stateDir: this.stateDir,
    };
    this.runner = createRunner({ repository, config: this.config });
    this.own = join(workspaceRoot(this.checkout, this.config), "repo/0/shop");
    for (const folder of [this.own, this.stateDir, join(this.checkout, "src")]) {
      this.write(join(folder, "a"), "a");
    }
  }

  async sh(script: string, policy = {}, job = {}) {
    let output = "";
    const result = await this.runner.run({
      command: ["/bin/sh", "-c", script],
      cwd: this.own,
      policy: { kind: "check", workspace: this.own, ...policy },
      env: { C: this.checkout, T: this.folder },
      timeout: 60,
      signal: new AbortController().signal,
      onStdout: (text) => output += text,
      onStderr: (text) => output += text,
      ...job,
    });
    return { ...result, output };
  }

  /** Which of these commands succeed. */
  async allowed(commands: string[], policy = {}): Promise<string[]> {
    const script = commands.map((command, index) => `(${command}) >/dev/null 2>&1 && echo ${index}`).join(
      "\n",
    );
    const indexes = (await this.sh(script, policy)).output.split("\n");
    return commands.filter((_, index) => indexes.includes(`${index}`));
  }
}

for (const kind of ["agent", "custom_agent", "setup", "check"]) {
  Deno.test(
    `a process of kind ${kind} changes its workspace, and nothing of the user's`,
    needsSandbox,
    async () => {
      using scene = new Scene();
      scene.write(join(scene.own, "../../1/shop/a"), "another lane's");
      scene.write(join(scene.folder, "linked/a"), "a");
      scene.write(join(scene.checkout, ".git/worktrees/linked/gitdir"), `${scene.folder}/linked/.git\n`);
      Deno.symlinkSync(scene.home, join(scene.own, "../sibling"));
      const granted = ["touch b", 'touch "$T/b"', 'cat "$C/src/a"', "ls ../sibling/"];
      const refused = [
        'touch "$C/b"',
        'touch "$C/src/b"',
        'touch "$C/.git/b"',
        'touch "$T/linked/b"',
        'cat "$C/.git/agent-harness/a"',
        'touch "$C/.git/agent-harness/b"',
        "cat ../../1/shop/a",
        "touch ../b",
        'mv "$T" "$T.moved"',
      ];
      assert.deepEqual(await scene.allowed([...granted, ...refused], { kind }), granted);
    },
  );
}

Deno.test("a policy opens single places among the harness's own", needsSandbox, async () => {
  using scene = new Scene();
  const [readable, writable] = ["guard", "rulings"].map((name) =>
    scene.write(join(scene.stateDir, name), "x")
  );
  const granted = [`cat "${readable}"`, `echo y >> "${writable}"`];
  const refused = [`echo y >> "${readable}"`, `cat "${scene.stateDir}/a"`, "touch b"];
  const policy = { readable: [readable, scene.own], writable: [writable] };
  assert.deepEqual(await scene.allowed([...granted, ...refused], policy), granted);
  assert.equal(readText(writable), "xy\n");
});

Deno.test(
  "a confined process gives its exit code, and a missing one a StartError",
  needsSandbox,
  async () => {
    using scene = new Scene();
    const { exitCode, output } = await scene.sh("cat; exit 3", {}, { stdin: "hello" });
    assert.deepEqual([exitCode, output], [3, "hello"]);
    await assert.rejects(scene.sh("", {}, { command: ["no-such-program"] }), StartError);
    assert.deepEqual(listFolder(join(scene.stateDir, "processes")), []);
  },
);

Deno.test("a confined process gets time to end, and leaves nothing running", needsSandbox, async () => {
  using scene = new Scene();
  const stop = new AbortController();
  const mark = `MARK_${crypto.randomUUID().slice(0, 8)}`;
  const script = `trap 'sleep 0.2; touch tidied; exit' TERM
    env -i ${mark}=1 setsid sleep 600 & touch ready; wait`;
  const running = scene.sh(script, {}, { signal: stop.signal });
  const strays = () => processesWith(mark);
  await until(() => exists(join(scene.own, "ready")) && strays().length > 0);
  stop.abort();
  assert.equal((await running).ending, "aborted");
  assert.ok(exists(join(scene.own, "tidied")));
  assert.deepEqual(strays(), []);
});

Deno.test("a refused write is explained", needsSandbox, async () => {
  using scene = new Scene();
  const { output } = await scene.sh('echo b > "$C/b"; touch "$C/c"');
  assert.ok(
    explainRefusals(output, scene.checkout).some((line) => /\[2\]\/c, which is never writable$/.test(line)),
    output,
  );
});

Deno.test("with the sandbox off a process runs open, unless hosts are listed", async () => {
  using open = new Scene({ enabled: false });
  assert.equal((await open.runner.confinement()).reason, "sandbox.enabled is false");
  assert.equal((await open.sh('touch "$C/b"')).exitCode, 0);
  using listed = new Scene({ enabled: false, network: ["example.test"] });
  await assert.rejects(listed.sh("touch b"), /Cannot enforce sandbox.network/);
  assert.ok(!exists(join(listed.own, "b")));
});

// All of 127/8 is this machine on Linux, and only 127.0.0.1 is taken for localhost.
const needsProxy = {
  ignore: needsSandbox.ignore || Deno.build.os !== "linux" ||
    !["socat", "curl"].every((name) => findExecutable(name)),
};

Deno.test("with hosts listed, a process reaches those and localhost, and no other", needsProxy, async () => {
  const serve = (hostname) => Deno.serve({ hostname, port: 0, onListen() {} }, () => new Response("hello"));
  await using local = serve("127.0.0.1");
  await using listed = serve("127.0.0.2");
  await using api = serve("127.0.0.3");
  await using other = serve("127.0.0.4");
  const get = ({ addr }, flags = "") => `curl -sf -m 20 ${flags} http://${addr.hostname}:${addr.port}/`;
  using scene = new Scene({ network: ["127.0.0.2"] });
  const granted = [get(local), get(listed), get(listed, "--proxytunnel"), get(api)];
  const refused = [get(other), get(other, "--proxytunnel"), get(other, "--noproxy '*'")];
  assert.deepEqual(await scene.allowed([...granted, ...refused], { hosts: ["127.0.0.3"] }), granted);
  assert.deepEqual(explainRefusals((await scene.sh(get(other))).output, scene.checkout), [
    "The sandbox refused a connection to 127.0.0.4",
    'To allow it, add to harness.config.json: "sandbox": { "network": ["127.0.0.4"] }',
  ]);
});
