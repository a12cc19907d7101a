// Runs one child process under supervision. However it ends, nothing that it started is left running.
import { HarnessError, messageOf } from "../../core/error.ts";
import { register } from "./orphans.ts";
import { IS_WINDOWS } from "./platform.ts";
import { endFamily, type Family, killFamily } from "./process_family.ts";
import { findProcess } from "./process_table.ts";

export interface ProcessOptions {
  /** The program and its arguments. */
  command: string[];
  cwd: string;
  /** Changes to this process's environment; undefined removes a variable. */
  env?: Record<string, string | undefined>;
  stdin?: string;
  /** Seconds that it may run, and seconds that it may print nothing. */
  timeout: number;
  idleTimeout?: number;
  /** While this holds, silence is expected. */
  isBusy?(): boolean;
  /** Set if the command starts a session by itself. To start one for it takes a copy of this whole process. */
  isSessionLeader?: boolean;
  /** The folder that `endOrphans` reads. */
  processRegistry: string;
  signal: AbortSignal;
  /** Output is handed over as it arrives and never kept. */
  onStdout(text: string): void;
  onStderr(text: string): void;
}

export type Ending = "exited" | "timeout" | "idle" | "aborted";

export interface ProcessResult {
  ending: Ending;
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  exitCode: number;
  seconds: number;
}

/** The program is missing or cannot be executed. */
export class StartError extends HarnessError {}

/** How long to keep reading a pipe that is held open by a process that could not be found. */
const DRAIN_MS = 2000;
const ABORTED_EXIT_CODE = 143;

/** Throws a `StartError`, or whatever an output callback threw. */
export async function runProcess(options: ProcessOptions): Promise<ProcessResult> {
  if (options.signal.aborted) return { ending: "aborted", exitCode: ABORTED_EXIT_CODE, seconds: 0 };
  const start = performance.now();
  using registration = register(options.processRegistry);
  const child = spawn(options, registration.marker);
  const family: Family = { marker: registration.marker, leader: findProcess(child.pid), group: child.pid };

  const ended = Promise.withResolvers<Ending>();
  const finished = new AbortController();
  const untilFinished = { signal: finished.signal };
  using _deadline = timer(options.timeout * 1000, () => ended.resolve("timeout"));
  using silence: Timer = timer(
    (options.idleTimeout ?? Infinity) * 1000,
    () => options.isBusy?.() ? silence.restart() : ended.resolve("idle"),
  );
  options.signal.addEventListener("abort", () => ended.resolve("aborted"), untilFinished);
  addEventListener("unload", () => killFamily(family), untilFinished);
  child.status.then(() => ended.resolve("exited"));

  // A child may leave without reading its input; its exit code says whether that is a failure.
  if (options.stdin !== undefined) {
    new Blob([options.stdin]).stream().pipeTo(child.stdin, untilFinished).catch(() => {});
  }
  const drained = Promise.all([
    pump(child.stdout, options.onStdout, silence, finished.signal),
    pump(child.stderr, options.onStderr, silence, finished.signal),
  ]);
  drained.catch(ended.reject);

  try {
    if (family.leader) registration.recordLeader(family.leader);
    const ending = await ended.promise;
    await endFamily(family);
    using _patience = timer(DRAIN_MS, () => finished.abort());
    await drained;
    return { ending, exitCode: (await child.status).code, seconds: (performance.now() - start) / 1000 };
  } catch (error) {
    await endFamily(family);
    throw error;
  } finally {
    finished.abort();
  }
}

function spawn(
  { command, cwd, env, stdin, isSessionLeader }: ProcessOptions,
  marker: string,
): Deno.ChildProcess {
  const [program = "", ...args] = command;
  const variables = Object.entries({ ...Deno.env.toObject(), PWD: cwd, ...env, [marker]: "1" });
  try {
    return new Deno.Command(program, {
      args,
      cwd,
      clearEnv: true,
      env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
      // Windows has no group to lead, and would open a console for each of the child's children.
      detached: !IS_WINDOWS && !isSessionLeader,
      stdin: stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  } catch (cause) {
    throw new StartError("operational", messageOf(cause), { cause });
  }
}

/** Reads into one reused buffer, so that a flood makes no work for the garbage collector. */
async function pump(
  stream: ReadableStream<Uint8Array>,
  onText: (text: string) => void,
  silence: Timer,
  stop: AbortSignal,
): Promise<void> {
  const reader = stream.getReader({ mode: "byob" });
  stop.addEventListener("abort", () => reader.cancel().catch(() => {}));
  const decoder = new TextDecoder();
  let buffer = new ArrayBuffer(64 * 1024);
  while (true) {
    const { done, value } = await reader.read(new Uint8Array(buffer));
    if (done) return;
    silence.restart();
    onText(decoder.decode(value, { stream: true }));
    buffer = value.buffer;
  }
}

interface Timer extends Disposable {
  restart(): void;
}

function timer(milliseconds: number, action: () => void): Timer {
  // A longer delay than this would fire at once.
  const handle = setTimeout(action, Math.min(milliseconds, 2 ** 31 - 1));
  return { restart: () => handle.refresh(), [Symbol.dispose]: () => clearTimeout(handle) };
}
