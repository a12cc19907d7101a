// The compiled form of the program: the very same bundle, wrapped by `deno compile`.
import $, { type CommandResult } from "dax";
import { dirname, join } from "node:path";
import { ISOLATION_FLAGS, VERSION } from "../../src/exec/system/self.ts";
import { DIST } from "../project.ts";

export const BUNDLE: string = join(DIST, "bundle");

export const TARGETS: readonly string[] = [
  "x86_64-unknown-linux-gnu",
  "aarch64-unknown-linux-gnu",
  "x86_64-apple-darwin",
  "aarch64-apple-darwin",
  "x86_64-pc-windows-msvc",
];

const RUNTIME_HOST = "https://dl.deno.land/";
const PROBE_MS = 3_000;
const COMPILE_MS = 300_000;

export function programName(target: string): string {
  return target.includes("windows") ? "agent-harness.exe" : "agent-harness";
}

/** Deno downloads the runtime that it wraps the bundle in, unless DENORT_BIN names one. */
export async function compile(output: string, target: string, env = {}): Promise<CommandResult> {
  Deno.mkdirSync(dirname(output), { recursive: true });
  const flags = ["-A", "--no-check", ...ISOLATION_FLAGS, "--target", target, "--output", output];
  return await $`${Deno.execPath()} compile ${flags} main.mjs`.cwd(BUNDLE).env({ NO_COLOR: "1", ...env })
    .timeout(COMPILE_MS).quiet().noThrow();
}

/** Says what stood in the way, unless `output` is now a binary. One for this machine has to run, too. */
export async function tryCompile(
  output: string,
  target: string = Deno.build.target,
): Promise<string | undefined> {
  if (!Deno.env.has("DENORT_BIN") && !await canDownloadRuntime()) {
    return "Deno's runtime cannot be downloaded";
  }
  const { code, stderr } = await compile(output, target);
  if (code !== 0) return `deno compile failed: ${/^error: (.*)/m.exec(stderr)?.[1] ?? "it did not finish"}`;
  if (target !== Deno.build.target || await runs(output)) return undefined;
  Deno.removeSync(output);
  return "the compiled binary does not run here";
}

/** Asked first, since `deno compile` is slow to give up on a network that drops packets. */
function canDownloadRuntime(): Promise<boolean> {
  return fetch(RUNTIME_HOST, { method: "HEAD", signal: AbortSignal.timeout(PROBE_MS) })
    .then(() => true, () => false);
}

export function runs(program: string): Promise<boolean> {
  return $`${program} --version`.quiet().text().then((version) => version === VERSION, () => false);
}

/** The names in the tree of embedded files that `deno compile` prints. */
export function embeddedFiles({ stdout, stderr }: CommandResult): string[] {
  return [...`${stdout}\n${stderr}`.matchAll(/[├└]─[─┬] (.+?)(?: \(.*\))?$/gm)].map(([, name = ""]) => name);
}
