import assert from "node:assert/strict";
import { AgentRig, isRunning } from "../../../tests/support/agent_rig.ts";
import { listFolder } from "./files.ts";
import { type ProcessOptions, type ProcessResult, runProcess, StartError } from "./process.ts";

async function run(
  rig: AgentRig,
  script: string,
  options?: Partial<ProcessOptions>,
): Promise<ProcessResult & { stdout: string }> {
  let stdout = "";
  const result = await runProcess({
    command: ["/bin/sh", "-c", script],
    cwd: rig.workspace,
    timeout: 60,
    processRegistry: rig.registry,
    signal: new AbortController().signal,
    onStdout: (text) => stdout += text,
    onStderr() {},
    ...options,
  });
  return { ...result, stdout };
}

const linuxOnly = { ignore: Deno.build.os !== "linux" };

Deno.test("runProcess passes a large input through, with no character split", async () => {
  using rig = new AgentRig();
  const stdin = "é日本😀".repeat(200_000);
  const { ending, exitCode, stdout } = await run(rig, "cat; exit 3", { stdin });
  assert.deepEqual([ending, exitCode, stdout === stdin], ["exited", 3, true]);
  assert.deepEqual(listFolder(rig.registry), []);
});

Deno.test("runProcess does not mind a child that ignores its input", async () => {
  using rig = new AgentRig();
  assert.equal((await run(rig, "true", { stdin: "x".repeat(2_000_000) })).exitCode, 0);
});

Deno.test("runProcess adds and removes variables", async () => {
  using rig = new AgentRig();
  const { stdout } = await run(rig, 'echo "$ADDED ${HOME-unset}"', {
    env: { ADDED: "yes", HOME: undefined },
  });
  assert.equal(stdout, "yes unset\n");
});

Deno.test("runProcess ends what a finished child left behind, pipe holders included", linuxOnly, async () => {
  using rig = new AgentRig();
  const { ending } = await run(
    rig,
    `sleep 600 & echo $! > plain
     env -i sleep 600 & echo $! > cleared
     (setsid sh -c 'echo $$ > daemon; exec sleep 600' &)
     until test -s daemon; do sleep 0.01; done`,
  );
  assert.equal(ending, "exited");
  for (const name of ["plain", "cleared", "daemon"]) assert.ok(!isRunning(await rig.pid(name)), name);
});

Deno.test("runProcess kills, on abort, a grandchild that hid and ignores TERM", linuxOnly, async () => {
  using rig = new AgentRig();
  const stop = new AbortController();
  const script = `env -i setsid sh -c 'trap "" TERM; echo $$ > hidden; exec sleep 600' & wait`;
  const running = run(rig, script, { signal: stop.signal });
  const hidden = await rig.pid("hidden");
  stop.abort();
  assert.equal((await running).ending, "aborted");
  assert.ok(!isRunning(hidden));
});

Deno.test("runProcess returns though an untraceable process holds its pipes", linuxOnly, async () => {
  using rig = new AgentRig();
  const script = `exec 3<&0; env -i setsid sh -c 'echo $$ > lost; exec sleep 600' <&3 &
    until test -s lost; do sleep 0.01; done; echo done`;
  const { stdout } = await run(rig, script, { stdin: "x".repeat(1_000_000) });
  Deno.kill(await rig.pid("lost"), "SIGKILL");
  assert.equal(stdout, "done\n");
});

Deno.test("runProcess tells a timeout from silence, and output on either stream is not silence", async () => {
  using rig = new AgentRig();
  assert.equal((await run(rig, "sleep 600", { idleTimeout: 0.05 })).ending, "idle");
  const chatty = "while true; do echo . >&2; sleep 0.02; done";
  assert.equal((await run(rig, chatty, { idleTimeout: 1, timeout: 1.5 })).ending, "timeout");
});

Deno.test("runProcess starts nothing once aborted", async () => {
  using rig = new AgentRig();
  assert.equal((await run(rig, "touch ran", { signal: AbortSignal.abort() })).ending, "aborted");
  assert.deepEqual(listFolder(rig.workspace), []);
});

Deno.test("runProcess ends the child before passing on a callback's error", async () => {
  using rig = new AgentRig();
  const onStdout = (): void => assert.fail("Broken listener");
  await assert.rejects(run(rig, "echo $$ > child; echo hello; sleep 600", { onStdout }), /Broken listener/);
  assert.ok(!isRunning(await rig.pid("child")));
});

Deno.test("runProcess throws for a missing program and leaves no record", async () => {
  using rig = new AgentRig();
  await assert.rejects(run(rig, "", { command: [`${rig.bin}/missing`] }), StartError);
  assert.deepEqual(listFolder(rig.registry), []);
});
