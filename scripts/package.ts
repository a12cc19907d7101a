// Makes the archive of a release and its checksum: compiled where that works, otherwise portable.
import $ from "dax";
import { Option } from "commander";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { messageOf } from "../src/core/error.ts";
import { listFolder, remove, writeAtomic } from "../src/exec/system/files.ts";
import { notice, print } from "../src/exec/system/output.ts";
import { VERSION } from "../src/exec/system/self.ts";
import { programName, tryCompile } from "./build/compiled.ts";
import { parseFlags, targetOption, typedFolder } from "./build/flags.ts";
import { copyPortable } from "./build/portable.ts";
import { DIST, fail, ROOT } from "./project.ts";

/** The one folder in an archive, which install.sh relies on. */
const TOP = "agent-harness";

async function pack(out: string, wanted: string | undefined): Promise<void> {
  const target = wanted ?? Deno.build.target;
  const stage = Deno.makeTempDirSync();
  using _stage = { [Symbol.dispose]: () => remove(stage) };
  const obstacle = await tryCompile(join(stage, TOP, programName(target)), target);
  if (obstacle && wanted) throw new Error(obstacle);
  if (obstacle) {
    notice(`Not compiled: ${obstacle}`);
    await copyPortable(join(stage, TOP));
  }
  Deno.copyFileSync(join(ROOT, "LICENSE"), join(stage, TOP, "LICENSE"));

  const archive = join(out, `agent-harness-${target}.tar.gz`);
  writeAtomic(archive, await tar(stage));
  writeAtomic(join(out, "SHA256SUMS"), checksums(out));
  print(`Packaged agent-harness ${VERSION} (${obstacle ? "portable" : "compiled"}) as ${archive}`);
}

function tar(cwd: string): Promise<Uint8Array> {
  // Without the variable, macOS adds a `._` twin of each file.
  return $`tar -czf - ${TOP}`.cwd(cwd).env("COPYFILE_DISABLE", "1").bytes();
}

/** Of every archive in the folder, as `sha256sum --check` reads them. */
function checksums(folder: string): string {
  return listFolder(folder).filter(({ name }) => name.endsWith(".tar.gz")).map(({ name }) =>
    `${createHash("sha256").update(Deno.readFileSync(join(folder, name))).digest("hex")}  ${name}\n`
  ).join("");
}

const { out, target } = parseFlags<{ out: string; target?: string }>(
  "package",
  targetOption("compile for this platform, or fail"),
  new Option("--out <dir>", "where the archive goes").default(join(DIST, "release"), "dist/release"),
);
await pack(typedFolder(out), target).catch((error: unknown) =>
  fail(`error: Cannot make the archive: ${messageOf(error)}`, 2)
);
