// The sandbox as a user meets it: in their home folder, and through the built program.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findExecutable } from "../src/exec/system/executable.ts";
import { listFolder, remove } from "../src/exec/system/files.ts";
import { AgentRig } from "./support/agent_rig.ts";
import { TestProject } from "./support/project.ts";
import { needsSandbox } from "./support/runner.ts";

Deno.test(
  "in a checkout that is HOME, an agent has its caches, and no keys or logins",
  needsSandbox,
  async () => {
    using rig = new AgentRig();
    const home = rig.checkout;
    for (
      const path of [
        ".ssh/id",
        ".config/gh/hosts.yml",
        ".config/agent-harness/key",
        ".cargo/bin/cargo",
        ".dotnet/old",
      ]
    ) {
      rig.write(join(home, path), "secret");
    }
    Deno.mkdirSync(join(home, ".claude"));
    Deno.symlinkSync(
      findExecutable("bwrap") ?? "/usr/bin/sandbox-exec",
      join(rig.bin, Deno.build.os === "linux" ? "bwrap" : "sandbox-exec"),
    );
    const granted = [
      "touch .npm/a",
      "touch .cargo/registry/a",
      "mkdir .cache/pip",
      "touch .claude/a",
      "touch .dotnet/a",
      'mkdir "$DOTNET_CLI_HOME"',
    ];
    const refused = [
      "touch a",
      "touch .cargo/bin/a",
      "touch .dotnet/tools/a",
      "touch .cache/agent-harness/a",
      "mkdir -p .gradle && touch .gradle/init.gradle",
      "echo a > .claude/settings.json",
      "touch .claude/hooks/a",
      "cat .ssh/id",
      "cat .config/gh/hosts.yml",
      "cat .config/agent-harness/key",
      'test -n "$GH_TOKEN"',
    ];
    const tries = [...granted, ...refused].map((command) => `(${command}) >/dev/null && echo '${command}'`);
    rig.program("claude", `cd; ${tries.join("\n")}`);
    const { output } = await rig.call({ env: { HOME: home, GH_TOKEN: "made-up" }, keepOutput: true });
    assert.deepEqual(output.stdout.trim().split("\n"), granted);

    const namesIn = (folder) => listFolder(join(home, folder)).map(({ name }) => name);
    assert.deepEqual(namesIn("."), [".cache", ".cargo", ".claude", ".config", ".dotnet", ".npm", ".ssh"]);
    assert.deepEqual(namesIn(".claude"), ["a"]);
  },
);

const needsProxy = { ignore: needsSandbox.ignore || Deno.build.os === "linux" && !findExecutable("socat") };

Deno.test("with hosts listed, the built program takes a feature to its commit", needsProxy, async () => {
  await using project = await TestProject.create({ config: { sandbox: { network: ["example.test"] } } });
  await project.queuePlanned();
  await project.loopUntilDone();
  assert.match(project.agent.calls[0].env.HTTPS_PROXY, /^http:\/\/127\.0\.0\.1:/);
});

Deno.test(
  "with no sandbox the loop runs, unless hosts are listed",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    await using project = await TestProject.create({ config: { sandbox: { network: [] } } });
    remove(join(project.bin, "bwrap"));
    await project.queuePlanned();
    const { code, stderr } = await project.try("loop");
    assert.deepEqual([code, project.agent.log()], [2, []]);
    assert.match(stderr, /Cannot enforce sandbox.network[^]*Install bubblewrap/);
    project.configure();
    await project.loopUntilDone();
  },
);
