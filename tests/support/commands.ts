// How the tests run a command, and install what they need from npm.
import $ from "dax";
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { ROOT } from "../../scripts/project.ts";
import { exists, remove } from "../../src/exec/system/files.ts";

export interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
}

/** Runs a command with no variable but those of `env`, whatever comes of it. */
export async function exec(command: string[], { cwd = ".", env = {}, stdin }: RunOptions): Promise<Ran> {
  const { code, stdout, stderr } = await $`${command}`.cwd(cwd).clearEnv().env(env)
    .stdin(stdin === undefined ? "null" : new TextEncoder().encode(stdin)).quiet().noThrow();
  return { code, stdout, stderr };
}

export function succeeded(command: string[], ran: Ran): Ran {
  assert.equal(ran.code, 0, `${command.join(" ")} exited ${ran.code}\n${ran.stdout}${ran.stderr}`);
  return ran;
}

/** A folder in .cache/, which the first caller on a machine fills. */
export async function cached(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(ROOT, ".cache", name);
  Deno.mkdirSync(dirname(folder), { recursive: true });
  using guard = Deno.openSync(`${folder}.lock`, { create: true, write: true });
  await guard.lock(true);
  if (exists(join(folder, "filled"))) return folder;
  remove(folder);
  Deno.mkdirSync(folder);
  await fill(folder);
  Deno.writeTextFileSync(join(folder, "filled"), "");
  return folder;
}

/** Runs no install script. */
export async function npmInstall(prefix: string, ...args: string[]): Promise<void> {
  await $`npm install --prefix ${prefix} --ignore-scripts --no-audit --no-fund ${args}`.quiet("stdout");
}
