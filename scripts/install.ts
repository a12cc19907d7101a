// Installs agent-harness under a prefix: compiled where that works, otherwise portable.
import { Option } from "commander";
import { basename, delimiter, dirname, join } from "node:path";
import { notice, print } from "../src/exec/system/output.ts";
import { messageOf } from "../src/core/error.ts";
import { remove } from "../src/exec/system/files.ts";
import { launcherScript, VERSION } from "../src/exec/system/self.ts";
import { programName, tryCompile } from "./build/compiled.ts";
import { parseFlags, typedFolder } from "./build/flags.ts";
import { copyPortable, writeExecutable } from "./build/portable.ts";
import { fail } from "./project.ts";

async function install(prefix: string): Promise<void> {
  const program = join(prefix, "bin", programName(Deno.build.target));
  const home = join(prefix, "lib/agent-harness");
  const draft = join(dirname(program), `.${Deno.pid}.${basename(program)}`);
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

/** An earlier installation is replaced only once the new one has run. */
async function installPortable(program: string, home: string): Promise<void> {
  const draft = `${home}.${Deno.pid}.new`;
  try {
    await copyPortable(draft);
    remove(home);
    Deno.renameSync(draft, home);
  } finally {
    remove(draft);
  }
  writeExecutable(program, launcherScript(home));
}

const { prefix } = parseFlags<{ prefix: string }>(
  "install",
  new Option("--prefix <dir>", "install as <dir>/bin/agent-harness").default("~/.local"),
);
const folder = typedFolder(prefix);
await install(folder).catch((error: unknown) =>
  fail(
    `error: Cannot install under ${folder}: ${messageOf(error)}\nhint: Choose another folder with --prefix`,
    2,
  )
);
