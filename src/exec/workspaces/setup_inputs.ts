// Finds which of a tree's files a set-up depends on, by their access times. One that builds reads the source, too.
import { dirname, join } from "node:path";
import { sha256 } from "../../core/documents/signature.ts";
import { declaresDependencies } from "../../core/footprint.ts";
import type { Change } from "../git/snapshots.ts";
import { exists, readText, unlessMissing } from "../system/files.ts";

export const SUBMODULE = "160000";

/** What stands for the files that were read, where the file system does not say. */
const INSTALLS_ONLY =
  /^(?:(?:npm|pnpm|yarn|bun|uv|poetry|bundle|composer) (?:ci|install|sync)\b[^&;|]*(?:&& |$))*$/;

/** With one of these in a manifest, an install builds too. */
const INSTALL_SCRIPT =
  /"(?:prepare|prepublish|(?:pre|post)?install|post-autoload-dump|post-install-cmd)"\s*:/;

/** An installer looks for these, so it matters that one has appeared. */
const SETTINGS =
  /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|bunfig\.toml|uv\.toml|\.python-version|patches\/.*)$/;

/** Starts watching. The result lists the files that have been read since, and the folders that have been listed. */
export function watchReads(dir: string, files: readonly Change[], command: string): () => string[] {
  const plain = files.filter(({ mode }) => mode.startsWith("100")).map(({ path }) => path);
  const paths = [...plain, ...new Set(files.flatMap(({ path }) => foldersAbove(path)))];
  const probe = ".git/HEAD";
  for (const path of [...paths, probe].map((path) => join(dir, path))) {
    Deno.utimeSync(path, 0, Deno.statSync(path).mtime ?? 0);
  }
  const wasRead = (path: string): boolean =>
    unlessMissing(() => Deno.lstatSync(join(dir, path)).atime?.getTime()) !== 0;
  Deno.readFileSync(join(dir, probe));
  if (wasRead(probe)) return () => paths.filter(wasRead);
  const builds = plain.some((path) =>
    /(?:^|\/)(?:package|composer)\.json$/.test(path) &&
    INSTALL_SCRIPT.test(Deno.readTextFileSync(join(dir, path)))
  );
  return () => INSTALLS_ONLY.test(command) && !builds ? [] : paths;
}

/** Whether the command only installs Node packages, of which the project in `dir` has none so far. */
export function hasNothingToInstall(dir: string, command: string): boolean {
  if (!/^(?:npm|pnpm|yarn|bun) (?:ci|install)(?: --[\w-]+)?$/.test(command)) return false;
  const manifest = readText(join(dir, "package.json")) ?? "";
  return !/"(?:\w*[dD]ependencies|workspaces)"/.test(manifest) && !INSTALL_SCRIPT.test(manifest) &&
    !exists(join(dir, "pnpm-workspace.yaml"));
}

/** Changes with any input, and with any manifest, link or submodule whether it was read or not. */
export function digestOf(inputs: readonly string[], files: readonly Change[]): string {
  const read = new Set(inputs);
  const parts = new Set<string>();
  for (const { path, mode, object } of files) {
    if (read.has(path) || !mode.startsWith("100") || declaresDependencies(path) || SETTINGS.test(path)) {
      parts.add(`${object} ${path}`);
    }
    for (let name = path; name !== "."; name = dirname(name)) if (read.has(dirname(name))) parts.add(name);
  }
  return sha256([...parts].join("\0"));
}

function foldersAbove(path: string): string[] {
  return path === "." ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}
