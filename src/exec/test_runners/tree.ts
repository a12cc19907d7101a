// A repository's files, whether or not they are checked out, and ways to find the one that a report means.
import { basename, dirname, join } from "node:path";
import { normalizeText } from "../../core/text.ts";
import { listFolder, readText } from "../system/files.ts";
import { isWithin } from "../system/paths.ts";

export interface Tree {
  read(path: string): string | undefined;
  readonly paths: string[];
}

const NOT_SOURCE = /^(?:\..*|node_modules|__pycache__|venv)$/;

export function checkedOut(dir: string): Tree {
  const list = (folder: string): string[] => {
    const entries = listFolder(join(dir, folder));
    // Cargo and other tools mark their output so.
    if (entries.some(({ name }) => name === "CACHEDIR.TAG")) return [];
    return entries.flatMap(({ name, isDirectory }) =>
      !isDirectory ? [join(folder, name)] : NOT_SOURCE.test(name) ? [] : list(join(folder, name))
    );
  };
  let paths: string[] | undefined;
  return {
    read(path): string | undefined {
      const isFile = listFolder(join(dir, dirname(path))).some((entry) =>
        entry.name === basename(path) && !entry.isDirectory
      );
      return isFile ? normalizeText(readText(join(dir, path)) ?? "") : undefined;
    },
    get paths(): string[] {
      return paths ??= list(".").sort();
    },
  };
}

/** The folders that hold a file of this name, deepest first. */
export function foldersWith(tree: Tree, name: RegExp): string[] {
  const folders = tree.paths.filter((path) => name.test(basename(path))).map((path) => dirname(path));
  const depth = (folder: string): number => folder === "." ? 0 : folder.length;
  return [...new Set(folders)].sort((a, b) => depth(b) - depth(a));
}

/** Finds the file of a dotted name such as `tests.test_cart.Totals`, and what is left of the name. */
export function moduleFinder(
  tree: Tree,
  folder: string,
  extension: RegExp,
): (name: string) => { file?: string; rest: string[] } {
  const files = new Map<string, string>();
  const paths = tree.paths.filter((path) => extension.test(path));
  // Later ones win: those under the folder, and of those the nearest.
  const rank = (path: string): number => (isWithin(path, folder) ? 10_000 : 0) - path.length;
  for (const path of paths.sort((a, b) => rank(a) - rank(b))) {
    const parts = path.replace(extension, "").split("/");
    parts.forEach((_, start) => files.set(parts.slice(start).join("."), path));
  }
  return (name) => {
    const parts = name.split(/[.$]/).filter(Boolean);
    for (let end = parts.length; end > 0; end--) {
      const file = files.get(parts.slice(0, end).join("."));
      if (file) return { file, rest: parts.slice(end) };
    }
    return { rest: parts };
  };
}
