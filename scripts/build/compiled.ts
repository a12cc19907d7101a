// The compiled form of the program: the very same bundle, wrapped by `deno compile`.
import { dirname, join } from "node:path";
import { ISOLATION_FLAGS } from "../../src/system/self.ts";
import { type DenoResult, DIST, runDeno } from "../project.ts";

export const BUNDLE: string = join(DIST, "bundle");

/** Deno downloads the runtime that it wraps the bundle in, unless DENORT_BIN names one. */
export function compile(output: string, options: Deno.CommandOptions = {}): Promise<DenoResult> {
  Deno.mkdirSync(dirname(output), { recursive: true });
  const args = ["compile", "-A", "--no-check", ...ISOLATION_FLAGS, "--output", output, "main.mjs"];
  return runDeno(args, { ...options, cwd: BUNDLE });
}

/** The names in the tree of embedded files that `deno compile` prints. */
export function embeddedFiles({ stdout, stderr }: DenoResult): string[] {
  return [...`${stdout}\n${stderr}`.matchAll(/[├└]─[─┬] (.+?)(?: \(.*\))?$/gm)].map(([, name = ""]) => name);
}
