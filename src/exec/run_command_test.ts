import assert from "node:assert/strict";
import { join } from "node:path";
import { AgentRig, until } from "../../tests/support/agent_rig.ts";
import { runnerIn } from "../../tests/support/runner.ts";
import { readText } from "./system/files.ts";
import { type CommandOptions, type CommandResult, runCommand } from "./run_command.ts";

function run(
  rig: AgentRig,
  command: string | string[],
  options?: Partial<CommandOptions>,
): Promise<CommandResult> {
  const signal = new AbortController().signal;
  return runCommand({
    command,
    cwd: rig.workspace,
    timeout: 60,
    runner: runnerIn(rig.folder),
    policy: { kind: "user" },
    signal,
    ...options,
  });
}

Deno.test("runCommand runs a string in the shell, with both streams in order", async () => {
  using rig = new AgentRig();
  const result = await run(rig, "echo $WORD; echo two >&2; cat; exit 4", {
    env: { WORD: "one" },
    stdin: "three",
  });
  assert.deepEqual([result.ending, result.exitCode, result.output], ["exited", 4, "one\ntwo\nthree"]);
});

Deno.test("runCommand keeps a list away from the shell", async () => {
  using rig = new AgentRig();
  assert.equal((await run(rig, ["echo", "$HOME; *"])).output, "$HOME; *");
});

Deno.test("runCommand reports a missing program as the shell would", async () => {
  using rig = new AgentRig();
  for (const command of ["no-such-program", ["no-such-program"]]) {
    const { exitCode, output } = await run(rig, command);
    assert.equal(exitCode, 127);
    assert.match(output, /no-such-program/);
  }
});

Deno.test("runCommand times out", async () => {
  using rig = new AgentRig();
  assert.equal((await run(rig, "sleep 600", { timeout: 0.05 })).ending, "timeout");
});

Deno.test("runCommand writes the log while the command runs", async () => {
  using rig = new AgentRig();
  const logFile = join(rig.folder, "logs/check.log");
  const stop = new AbortController();
  const running = run(rig, "echo started; sleep 600", { logFile, signal: stop.signal });
  await until(() => readText(logFile) === "started\n");
  stop.abort();
  assert.equal((await running).ending, "aborted");
});

Deno.test("runCommand keeps the start and the end of a flood", async () => {
  using rig = new AgentRig();
  const logFile = join(rig.folder, "check.log");
  const { output } = await run(rig, "echo 'not ok 1 early'; yes | head -c 30000000; echo last", { logFile });
  assert.match(output, /^not ok 1 early\n.*last$/s);
  assert.ok(Deno.statSync(logFile).size < 5_000_000);
  assert.ok(readText(logFile)?.endsWith("y\nlast\n"));
});
