// What a confined agent finds in the user's home folder.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findExecutable } from "../src/system/executable.ts";
import { listFolder } from "../src/system/files.ts";
import { AgentRig } from "./support/agent_rig.ts";
import { needsSandbox } from "./support/runner.ts";

Deno.test(
  "in a checkout that is HOME, an agent has its caches, and no keys or logins",
  needsSandbox,
  async () => {
    using rig = new AgentRig();
    const home = rig.checkout;
    for (const path of [".ssh/id", ".config/gh/hosts.yml", ".config/agent-harness/key", ".cargo/bin/cargo"]) {
      rig.write(join(home, path), "secret");
    }
    Deno.mkdirSync(join(home, ".claude"));
    Deno.symlinkSync(
      findExecutable("bwrap") ?? "/usr/bin/sandbox-exec",
      join(rig.bin, Deno.build.os === "linux" ? "bwrap" : "sandbox-exec"),
    );
    const granted = ["touch .npm/a", "touch .cargo/registry/a", "mkdir .cache/pip", "touch .claude/a"];
    const refused = [
      "touch a",
      "touch .cargo/bin/a",
      "touch .cache/agent-harness/a",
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
    assert.deepEqual(namesIn("."), [".cache", ".cargo", ".claude", ".config", ".npm", ".ssh"]);
    assert.deepEqual(namesIn(".claude"), ["a"]);
  },
);
