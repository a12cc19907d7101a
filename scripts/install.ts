// Installs agent-harness under a prefix: compiled where that works, otherwise portable.
import { Command } from "commander";
import { cpSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { notice, print } from "../src/cli/output.ts";
import { messageOf } from "../src/core/error.ts";
import { remove } from "../src/system/files.ts";
import { launcherScript, VERSION } from "../src/system/self.ts";
import { compile } from "./build/compiled.ts";
import { writeExecutable } from "./build/portable.ts";
import { DIST, fail } from "./project.ts";

const RUNTIME_HOST = "https://dl.deno.land/";
const PROBE_MS = 3_000;
const COMPILE_MS = 120_000;

async function install(prefix: string): Promise<void> {
  const program = join(prefix, "bin/agent-harness");
  const home = join(prefix, "lib/agent-harness");
  const draft = `${program}.${Deno.pid}.new`;
  Deno.mkdirSync(dirname(program), { recursive: true });
  try {
    const obstacle = await tryCompile(draft);
    if (obstacle) {
      notice(`Not compiled: ${obstacle}`);
      await installPortable(program, home);
    } else {
      Deno.renameSync(draft, program);
      remove(home);
    }
    print(`Installed agent-harness ${VERSION} (${obstacle ? "portable" : "compiled"}) as ${program}`);
  } finally {
    remove(draft);
  }
  if (!Deno.env.get("PATH")?.split(delimiter).includes(dirname(program))) {
    notice(`hint: Add ${dirname(program)} to PATH, where the hooks look for it`);
  }
}

/** Says what stood in the way, unless `output` is now a binary that runs. */
async function tryCompile(output: string): Promise<string | undefined> {
  if (!Deno.env.has("DENORT_BIN") && !await canDownloadRuntime()) {
    return "Deno's runtime cannot be downloaded";
  }
  const { success, stderr } = await compile(output, { signal: AbortSignal.timeout(COMPILE_MS) });
  if (!success) return `deno compile failed: ${/^error: (.*)/m.exec(stderr)?.[1] ?? "it did not finish"}`;
  return await runs(output) ? undefined : "the compiled binary does not run here";
}

/** Asked first, since `deno compile` is slow to give up on a network that drops packets. */
function canDownloadRuntime(): Promise<boolean> {
  return fetch(RUNTIME_HOST, { method: "HEAD", signal: AbortSignal.timeout(PROBE_MS) })
    .then(() => true, () => false);
}

/** An earlier installation is replaced only once the new one has run. */
async function installPortable(program: string, home: string): Promise<void> {
  const draft = `${home}.${Deno.pid}.new`;
  try {
    for (const name of ["agent-harness", "bundle", "runtime"]) {
      cpSync(join(DIST, name), join(draft, name), { recursive: true });
    }
    if (!await runs(join(draft, "agent-harness"))) throw new Error("The program does not run from there");
    remove(home);
    Deno.renameSync(draft, home);
  } finally {
    remove(draft);
  }
  writeExecutable(program, launcherScript(home));
}

async function runs(program: string): Promise<boolean> {
  try {
    const { stdout } = await new Deno.Command(program, { args: ["--version"] }).output();
    return new TextDecoder().decode(stdout).trim() === VERSION;
  } catch {
    return false;
  }
}

const { prefix } = new Command("deno task install")
  .option("--prefix <dir>", "install as <dir>/bin/agent-harness", "~/.local")
  .exitOverride(({ exitCode }) => Deno.exit(exitCode === 0 ? 0 : 2))
  .parse(Deno.args, { from: "user" })
  .opts<{ prefix: string }>();
// A task runs at the project's root; INIT_CWD is where the user typed it.
const folder = resolve(
  Deno.env.get("INIT_CWD") ?? "",
  prefix.replace(/^~(?=\/|$)/, () => homedir()),
);
await install(folder).catch((error: unknown) =>
  fail(
    `error: Cannot install under ${folder}: ${messageOf(error)}\nhint: Choose another folder with --prefix`,
    2,
  )
);
