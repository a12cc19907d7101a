import assert from "node:assert/strict";
import { join } from "node:path";
import { AgentRig, isRunning } from "../../../tests/support/agent_rig.ts";
import { listFolder } from "./files.ts";
import { endOrphans } from "./orphans.ts";
import { findProcess } from "./process_table.ts";

for (
  const [agent, script] of Object.entries({
    "is still running": "sleep 600 & echo $! > writer; wait",
    "has cleared its environment": "exec env -i /bin/sh -c '/bin/sleep 600 & echo $! > writer; wait'",
    "has left a daemon": "setsid sleep 600 & echo $! > writer; while echo .; do sleep 0.01; done",
  })
) {
  Deno.test(`endOrphans waits for the harness to die, when the agent ${agent}`, {
    ignore: Deno.build.os !== "linux",
  }, async () => {
    using rig = new AgentRig();
    // Input arrives once the harness has recorded the agent.
    const command = [rig.program("agent", `cat > /dev/null; ${script}`)];
    const harness = rig.start({ provider: "mine", custom: { mine: { command } } });
    const writer = await rig.pid("writer");
    assert.equal(await endOrphans(rig.registry), 0);

    harness.kill("SIGKILL");
    await harness.output();
    assert.ok(isRunning(writer));
    assert.equal(await endOrphans(rig.registry), 1);
    assert.ok(!isRunning(writer));
    assert.deepEqual(listFolder(rig.registry), []);
  });
}

Deno.test("endOrphans spares a process that has taken over a recorded pid", async () => {
  using rig = new AgentRig();
  await using stranger = new Deno.Command("sleep", { args: ["600"], detached: true }).spawn();
  const earlier = (findProcess(stranger.pid)?.started ?? 0) - 1;
  rig.write(join(rig.registry, `HARNESS_PROCESS_${"0".repeat(32)}`), `${stranger.pid} ${earlier}\n`);
  assert.equal(await endOrphans(rig.registry), 0);
  assert.ok(isRunning(stranger.pid));
});

Deno.test("endOrphans takes a missing registry, a damaged record and a stray file in its stride", async () => {
  using rig = new AgentRig();
  assert.equal(await endOrphans(rig.registry), 0);
  rig.write(join(rig.registry, `HARNESS_PROCESS_${"1".repeat(32)}`), "\0\0");
  rig.write(join(rig.registry, "notes.txt"), "");
  assert.equal(await endOrphans(rig.registry), 0);
  assert.deepEqual(listFolder(rig.registry).map(({ name }) => name), ["notes.txt"]);
});
