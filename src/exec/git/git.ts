// The one place that starts git. Arguments go as a list and paths are literal, so text stays text.
import { HarnessError } from "../../core/error.ts";
import { IS_WINDOWS } from "../system/platform.ts";

export interface GitOptions {
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal;
  /** Out of the reach of Ctrl-C and a kill of our process group, which would leave a checkout half written. */
  uninterrupted?: boolean;
}

export interface GitResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs git and returns its stdout less the final newline. Throws with git's own words if it fails. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args, options);
  if (ok) return stdout.replace(/\n$/, "");
  const verb = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
  throw new HarnessError("operational", `git ${verb} failed in ${cwd}: ${(stderr || stdout).trim()}`);
}

/** Runs git for a question whose answer may be no: undefined if it fails. */
export async function askGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd, args, options);
  return ok ? stdout.replace(/\n$/, "") : undefined;
}

export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const child = spawn(cwd, args, options);
  const [output] = await Promise.all([child.output(), feed(child, options.input)]);
  const decoder = new TextDecoder();
  return { ok: output.success, stdout: decoder.decode(output.stdout), stderr: decoder.decode(output.stderr) };
}

/** Runs git for output that counts its own bytes, such as that of `cat-file --batch`. */
export async function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Uint8Array> {
  const child = spawn(cwd, args, options);
  const [{ success, stdout, stderr }] = await Promise.all([child.output(), feed(child, options.input)]);
  if (success) return stdout;
  throw new HarnessError(
    "operational",
    `git ${args[0]} failed in ${cwd}: ${new TextDecoder().decode(stderr)}`,
  );
}

/** The fields of a `-z` listing. */
export function splitNul(output: string): string[] {
  return output.split("\0").filter((field) => field !== "");
}

export function joinNul(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join("");
}

function spawn(cwd: string, args: string[], options: GitOptions): Deno.ChildProcess {
  try {
    // Without optional locks, a mere look never refreshes the user's index.
    return new Deno.Command("git", {
      args: ["-C", cwd, "--literal-pathspecs", ...args],
      env: { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...options.env },
      stdin: options.input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
      signal: options.signal,
      detached: !IS_WINDOWS && !!options.uninterrupted,
    }).spawn();
  } catch (cause) {
    if (!(cause instanceof Deno.errors.NotFound)) throw cause;
    throw new HarnessError("operational", "Cannot find git on PATH", {
      cause,
      hint: "Install git 2.31 or later",
    });
  }
}

async function feed(child: Deno.ChildProcess, input: string | undefined): Promise<void> {
  if (input === undefined) return;
  const writer = child.stdin.getWriter();
  // If git leaves early, its exit status says why.
  await writer.write(new TextEncoder().encode(input)).then(() => writer.close()).catch(() => {});
}
