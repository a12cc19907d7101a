// What the scripts share: where things are, and how a script ends.
import { dirname, join } from "node:path";
import { notice } from "../src/exec/system/output.ts";
import { listFolder } from "../src/exec/system/files.ts";

export const ROOT: string = dirname(import.meta.dirname ?? "");
export const DIST: string = join(ROOT, "dist");

const NOT_SOURCE = /^\.|^(?:dist|node_modules|templates|tests)$|_test\.tsx?$/;

/** Every TypeScript file but the tests, relative to `root`. */
export function sourceFiles(root: string, folder = ""): string[] {
  return listFolder(join(root, folder)).flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    if (NOT_SOURCE.test(path) || name.startsWith(".")) return [];
    if (isDirectory) return sourceFiles(root, path);
    return /\.tsx?$/.test(name) ? [path] : [];
  });
}

export function fail(message: string, code = 1): never {
  notice(message);
  Deno.exit(code);
}
