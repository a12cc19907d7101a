// The portable form of a program: its bundle, the Deno executable that runs it, and a launcher for the two.
import * as esbuild from "esbuild";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder, remove, unlessMissing, writeAtomic } from "../../src/exec/system/files.ts";
import { launcherScript } from "../../src/exec/system/self.ts";
import { DIST, ROOT } from "../project.ts";
import { runs } from "./compiled.ts";
import { PLUGINS } from "./plugins.ts";

/** A build that fails leaves the last one in `folder` as it was. */
export async function buildPortable(entry: string, folder: string): Promise<void> {
  await bundle(entry, join(folder, "bundle"));
  copyRuntime(join(folder, "runtime/deno"));
  writeExecutable(join(folder, "agent-harness"), launcherScript());
}

/** Copies what `deno task build` made, and throws unless the copy runs. */
export async function copyPortable(folder: string): Promise<void> {
  for (const name of ["agent-harness", "bundle", "runtime"]) {
    cpSync(join(DIST, name), join(folder, name), { recursive: true });
  }
  if (!await runs(join(folder, "agent-harness"))) throw new Error("The program does not run from there");
}

export function writeExecutable(path: string, script: string): void {
  const draft = `${path}.${Deno.pid}.new`;
  writeAtomic(draft, script);
  Deno.chmodSync(draft, 0o755);
  Deno.renameSync(draft, path);
}

async function bundle(entry: string, folder: string): Promise<void> {
  const { outputFiles } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: { main: entry },
    outdir: folder,
    // Deno would read a .js file as CommonJS under a package.json that says so.
    outExtension: { ".js": ".mjs" },
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    nodePaths: [join(ROOT, "node_modules")],
    jsx: "automatic",
    // Names stay, so that the stack trace in a bug report can be read.
    minifySyntax: true,
    minifyWhitespace: true,
    define: {
      "process.env.NODE_ENV": '"production"',
      // The first use of `process` loads much of Deno's Node layer.
      "process.cwd": "Deno.cwd",
      __dirname: "import.meta.dirname",
      __filename: "import.meta.filename",
    },
    plugins: PLUGINS,
  }).finally(esbuild.stop);

  for (const { path, contents } of outputFiles) writeAtomic(path, contents);
  const current = new Set(outputFiles.map(({ path }) => path));
  for (const { name } of listFolder(folder)) {
    if (!current.has(join(folder, name))) remove(join(folder, name));
  }
}

/** The copy keeps the original's time of change, by which the next build knows it. */
function copyRuntime(path: string): void {
  const { size, mtime } = Deno.statSync(Deno.execPath());
  const copy = unlessMissing(() => Deno.statSync(path));
  if (copy?.size === size && copy.mtime?.getTime() === mtime?.getTime()) return;
  const draft = `${path}.${Deno.pid}.new`;
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.copyFileSync(Deno.execPath(), draft);
  if (mtime) Deno.utimeSync(draft, mtime, mtime);
  Deno.renameSync(draft, path);
}
