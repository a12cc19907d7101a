// Real code and outside tools for the accuracy check and the benchmark, installed from npm into .cache/.
import $ from "dax";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { git } from "../src/exec/git/git.ts";
import { findRepository, type Repository } from "../src/exec/git/repository.ts";
import { readText, remove, writeAtomic } from "../src/exec/system/files.ts";
import { ROOT } from "./project.ts";

export const PACKAGES = {
  "dependency-cruiser": "17.4.3",
  effect: "4.2.1",
  rxjs: "7.8.2",
  typescript: "5.9.3",
};

/** Returns the node_modules folder that holds PACKAGES. */
export async function installPackages(): Promise<string> {
  const folder = join(ROOT, ".cache/corpus");
  const manifest = JSON.stringify({ private: true, dependencies: PACKAGES });
  if (readText(join(folder, "installed")) !== manifest) {
    writeAtomic(join(folder, "package.json"), manifest);
    await run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], folder);
    writeAtomic(join(folder, "installed"), manifest);
  }
  return join(folder, "node_modules");
}

/** A new repository whose one commit holds what `fill` puts in its folder. */
export async function scratchRepository(fill: (root: string) => void): Promise<Repository & Disposable> {
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  fill(root);
  await git(root, ["init"]);
  await commitAll(root, "Add the corpus");
  await git(root, ["repack", "-d"]);
  return { ...await findRepository(root), [Symbol.dispose]: () => remove(root) };
}

export async function commitAll(root: string, message: string): Promise<void> {
  const settings = ["user.name=bench", "user.email=bench@example.com", "commit.gpgSign=false", "gc.auto=0"];
  await git(root, ["add", "--all"]);
  await git(root, [...settings.flatMap((setting) => ["-c", setting]), "commit", "--message", message]);
}

/** A package's src/ folder, under a tsconfig.json that takes all of it in. */
export function packageSource(modules: string, name: string): Promise<Repository & Disposable> {
  return scratchRepository((root) => {
    cpSync(join(modules, name, "src"), join(root, "src"), { recursive: true });
    cpSync(join(modules, name, "package.json"), join(root, "package.json"));
    const compilerOptions = {
      module: "preserve",
      allowImportingTsExtensions: true,
      noEmit: true,
      rootDir: "src",
      outDir: "dist",
      allowJs: true,
    };
    writeAtomic(join(root, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["src"] }));
  });
}

/** Returns the program's stdout, and throws if it fails. */
export async function run(command: string[], cwd: string): Promise<string> {
  const { code, stdout, stderr } = await $`${command}`.cwd(cwd).stdin("null").quiet().noThrow();
  if (code !== 0) throw new Error(`${command.join(" ")} failed: ${stderr || stdout}`);
  return stdout;
}
