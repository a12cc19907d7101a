import assert from "node:assert/strict";
import { join } from "node:path";
import { environmentOf } from "../../scripts/tools.ts";
import { AgentRig, type CallOptions } from "../../tests/support/agent_rig.ts";
import { exec } from "../../tests/support/commands.ts";
import type { Called } from "../../tests/support/call_agent.ts";
import { createProvider } from "./providers.ts";

function callScript(rig: AgentRig, script: string, request?: CallOptions["request"]): Promise<Called> {
  rig.write(join(rig.checkout, "tools/agent"), `#!/bin/sh\n${script}\n`);
  return rig.call({ provider: "mine", custom: { mine: { command: ["tools/agent", "--flag"] } }, request });
}

Deno.test("createProvider lists the known names for an unknown one", () => {
  assert.throws(
    () => createProvider("toString", { mine: { command: ["x"] } }, "/"),
    /"toString".*claude.*mine/,
  );
});

Deno.test("a custom provider gets the prompt and the variables, in the workspace", async () => {
  using rig = new AgentRig();
  const script = 'echo "$1 $HARNESS_ROLE $HARNESS_FEATURE $HARNESS_TASK $HARNESS_ATTEMPT $EXTRA $PWD"; cat';
  const { outcome, usage } = await callScript(rig, script, { env: { EXTRA: "extra" } });
  const reply =
    `--flag developer greeting T1 1 extra ${rig.workspace}\nYou are a developer.\n\nAdd a greeting.`;
  assert.deepEqual(outcome, { kind: "replied", reply });
  assert.equal(usage, null);
});

Deno.test("a custom provider fails by its exit code, silence, slowness or an endless reply", async () => {
  using rig = new AgentRig();
  for (
    const [script, request, reason] of [
      ["echo Done; echo Out of luck >&2; exit 3", {}, /code 3: Out of luck/],
      ["sleep 600", { idleTimeout: 0.1 }, /silent/],
      ["sleep 600", { timeout: 0.1 }, /did not finish/],
      ["yes", {}, /longer than/],
    ] as const
  ) {
    const { outcome } = await callScript(rig, script, request);
    assert.match(outcome.kind === "failed" ? outcome.reason : outcome.kind, reason);
  }
});

Deno.test("a provider whose program is missing is unusable", async () => {
  using rig = new AgentRig();
  const custom = { mine: { command: ["./missing"] } };
  assert.throws(() => createProvider("mine", custom, rig.checkout).assertAvailable(), /missing/);
  for (const provider of ["mine", "claude"]) {
    assert.equal((await rig.call({ provider, custom })).outcome.kind, "unusable");
  }
});

Deno.test("assertAvailable refuses the roles that a CLI cannot confine, until the user allows it", async () => {
  using rig = new AgentRig();
  for (const program of ["pi", "agy"]) rig.program(program, "exit 1");
  const script = `
    import { createProvider } from "${new URL("providers.ts", import.meta.url)}";
    for (const name of ["pi", "antigravity"]) {
      for (const role of [undefined, "developer", "reviewer"]) {
        try { createProvider(name, {}, "/").assertAvailable(role) } catch { console.log(name, role) }
      }
    }`;
  const refused = async (env: Record<string, string>): Promise<string> => {
    const command = [Deno.execPath(), "eval", "--no-lock", "--node-modules-dir=manual", script];
    return (await exec(command, { env: { ...environmentOf(rig.home, rig.bin), ...env } })).stdout;
  };
  assert.equal(await refused({}), "pi developer\nantigravity reviewer\n");
  assert.equal(await refused({ ALLOW_AUTO_MODE_PI: "1" }), "antigravity reviewer\n");
});
