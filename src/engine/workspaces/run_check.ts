// Runs one of the project's commands, and says how it went.
import { type CommandOptions, type CommandResult, runCommand } from "../../exec/run_command.ts";
import type { CheckResult } from "../../core/events.ts";
import type { Check } from "../../core/facts.ts";
import { runnerOf } from "../feature/project.ts";
import type { Owner } from "./workspace.ts";

export interface CheckOptions extends Pick<CommandOptions, "cwd" | "policy" | "signal" | "env" | "stdin"> {
  /** The name of the live log. */
  log: string;
}

type Host = Pick<Owner, "project" | "liveLog">;
type Command = Omit<Check, "command"> & { command: string | string[] };

/** Throws if the signal ended it, since that is no result. */
export async function runProjectCommand(
  owner: Host,
  { command, timeout, base_url }: Command,
  { log, env, ...options }: CheckOptions,
): Promise<CommandResult> {
  const result = await runCommand({
    ...options,
    command,
    timeout,
    runner: runnerOf(owner.project),
    logFile: owner.liveLog(log),
    env: {
      // Test runners then neither watch for changes nor write missing snapshots.
      CI: Deno.env.get("CI") ?? "true",
      // Python trusts its bytecode by size and second, and trees follow each other faster than that.
      PYTHONDONTWRITEBYTECODE: "1",
      ...base_url && { TEST_BASE_URL: base_url },
      ...env,
    },
  });
  options.signal.throwIfAborted();
  return result;
}

export async function runCheck(owner: Host, check: Command, options: CheckOptions): Promise<CheckResult> {
  return resultOf(check, await runProjectCommand(owner, check, options));
}

export function resultOf(check: Command, { ending, exitCode, seconds, output }: CommandResult): CheckResult {
  const passed = ending === "exited" && exitCode === 0;
  return {
    name: check.name,
    command: [check.command].flat().join(" "),
    passed,
    outcome: passed
      ? "passed"
      : ending === "timeout"
      ? `timed out after ${check.timeout} s`
      : `exited ${exitCode}`,
    seconds: Number(seconds.toFixed(2)),
    output: passed ? "" : output,
  };
}

/** A failure that the harness found with no command. */
export function failedStep(name: string, command: string, outcome: string): CheckResult {
  return { name, command, passed: false, outcome, seconds: 0, output: "" };
}
