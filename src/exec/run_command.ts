// Runs a check or a set-up step, and keeps what is worth reading of its output.
import { dirname } from "node:path";
import { ClippedText } from "../core/clipped_text.ts";
import type { Policy, Runner } from "./runner.ts";
import { posixShell } from "./system/platform.ts";
import { StartError } from "./system/process.ts";
import { excerpt } from "./excerpt.ts";

export interface CommandOptions {
  /** A string runs in the POSIX shell; a list is a program and its arguments. */
  command: string | string[];
  cwd: string;
  /** In seconds. */
  timeout: number;
  runner: Runner;
  policy: Policy;
  signal: AbortSignal;
  env?: Record<string, string | undefined>;
  stdin?: string;
  /** Replaced, then written as output arrives. Of a flood it gets the start and, at exit, the end. */
  logFile?: string;
  /** Gets the raw output, which is not safe for a terminal. */
  onOutput?(text: string): void;
}

export interface CommandResult {
  /** Only `exited` with code 0 is a success: a command that is told to end may still exit 0. */
  ending: "exited" | "timeout" | "aborted";
  exitCode: number;
  seconds: number;
  /** A short, printable excerpt. */
  output: string;
  /** The raw output, less the middle of a flood. */
  text: string;
}

const KEPT_HEAD = 4_000_000;
const KEPT_TAIL = 32_000;
const NOT_FOUND_EXIT_CODE = 127;

export async function runCommand(options: CommandOptions): Promise<CommandResult> {
  const { runner, command, logFile, onOutput, ...supervision } = options;
  const output = new ClippedText(KEPT_HEAD, KEPT_TAIL);
  using log = logFile === undefined ? undefined : openLog(logFile);
  const onText = (text: string): void => {
    const kept = output.append(text);
    log?.write(kept);
    onOutput?.(text);
  };

  const { ending, exitCode, seconds } = await runner.run({
    ...supervision,
    // One pipe for both streams keeps their lines in order.
    command: typeof command === "string" ? [posixShell(), "-c", `exec 2>&1; ${command}`] : command,
    onStdout: onText,
    onStderr: onText,
  }).catch((error: unknown) => {
    if (!(error instanceof StartError)) throw error;
    onText(`${error.message}\n`);
    return { ending: "exited", exitCode: NOT_FOUND_EXIT_CODE, seconds: 0 } as const;
  });
  log?.write(output.rest);
  const text = `${output}`;
  return {
    ending: ending === "idle" ? "timeout" : ending,
    exitCode,
    seconds,
    output: excerpt(text),
    text,
  };
}

function openLog(path: string): Disposable & { write(text: string): void } {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const file = Deno.openSync(path, { create: true, write: true, truncate: true });
  return {
    write(text) {
      let bytes = new TextEncoder().encode(text);
      while (bytes.length > 0) bytes = bytes.subarray(file.writeSync(bytes));
    },
    [Symbol.dispose]: () => file.close(),
  };
}
