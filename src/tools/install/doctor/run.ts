import { join } from "node:path";
import { remove } from "../../../exec/system/files.ts";
import { runProcess } from "../../../exec/system/process.ts";

const TIMEOUT = 20;

export interface Output {
  stdout: string;
  stderr: string;
  /** Why it failed, if it did. */
  fault?: string;
}

/** Runs a short command in an empty folder that is also the client's project, after `prepare` has filled it. */
export async function runInScratch(
  command: string[],
  stdin = "",
  prepare?: (folder: string) => void,
): Promise<Output> {
  const cwd = Deno.makeTempDirSync({ prefix: "agent-harness-doctor-" });
  using _cleanUp = { [Symbol.dispose]: () => remove(cwd) };
  prepare?.(cwd);
  let [stdout, stderr] = ["", ""];
  const { ending, exitCode } = await runProcess({
    command,
    cwd,
    stdin,
    env: { CLAUDE_PROJECT_DIR: cwd },
    timeout: TIMEOUT,
    processRegistry: join(cwd, "processes"),
    signal: new AbortController().signal,
    onStdout: (text) => stdout += text,
    onStderr: (text) => stderr += text,
  });
  if (ending !== "exited") return { stdout, stderr, fault: `no answer in ${TIMEOUT} seconds` };
  return exitCode === 0 ? { stdout, stderr } : { stdout, stderr, fault: `exit code ${exitCode}: ${stderr}` };
}
