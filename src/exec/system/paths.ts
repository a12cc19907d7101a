import { basename, dirname, join, resolve } from "node:path";
import { exists, unlessMissing } from "./files.ts";
import { ownSpelling } from "./platform.ts";

/** Where a write to this absolute path would land, through `..` and links, whether or not it exists yet. */
export function realPath(given: string): string {
  const path = ownSpelling(given);
  const real = unlessMissing(() => Deno.realPathSync(path));
  if (real !== undefined) return ownSpelling(real);
  if (path === dirname(path)) return path; // A drive that is not there.
  const entry = join(realPath(dirname(path)), basename(path));
  const isDangling = unlessMissing(() => Deno.lstatSync(entry).isSymlink);
  return isDangling ? realPath(resolve(dirname(entry), Deno.readLinkSync(entry))) : entry;
}

/** The path from `root`, which is a real path; undefined if it leads outside. */
export function pathWithin(root: string, path: string): string | undefined {
  const real = realPath(path);
  return real.startsWith(`${root}/`) ? real.slice(root.length + 1) : undefined;
}

/** The top of the checkout around this folder, found without starting git. */
export function checkoutAround(folder: string): string | undefined {
  for (let dir = realPath(folder);; dir = dirname(dir)) {
    if (exists(join(dir, ".git"))) return dir;
    if (dir === dirname(dir)) return undefined;
  }
}

/** By spelling alone. Both are absolute, or both count from the top, which is ".". */
export function isWithin(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}
