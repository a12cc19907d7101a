// What the bundle has in place of node:path. Plain JavaScript loads at no cost, and only Windows needs more.
import type * as NodePath from "node:path";
import plain from "path-browserify";

type Path = typeof NodePath.posix;

/** Windows's rules for drives and shares, with the forward slashes that git and the gates use. */
export function withSlashes(win32: Path): Path {
  const slashed = <Args extends string[]>(original: (...args: Args) => string) => (...args: Args): string =>
    original(...args).replaceAll("\\", "/");
  return {
    ...win32,
    sep: "/",
    dirname: slashed(win32.dirname),
    join: slashed(win32.join),
    normalize: slashed(win32.normalize),
    relative: slashed(win32.relative),
    resolve: slashed(win32.resolve),
  };
}

export const posix: Path = plain;

const path: Path = Deno.build.os === "windows"
  ? withSlashes(globalThis.process.getBuiltinModule("path").win32)
  : posix;

export const { basename, delimiter, dirname, extname, isAbsolute, join, normalize, relative, resolve, sep } =
  path;
