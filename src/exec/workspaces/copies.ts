// What `workspace.copy` brings from the user's checkout. No link in it leads back to their files.
import { dirname, join, relative } from "node:path";
import { exists, listFolder } from "../system/files.ts";
import { pathWithin } from "../system/paths.ts";
import { isVirtualEnvironment } from "../python.ts";
import type { Source, Supply } from "./supplied_files.ts";

/** `paths` are from the top of `checkout`. The tracked files of `workspace` have to be there already. */
export function copiesOf(checkout: string, paths: string[], workspace: string): Supply {
  const supply = new Map<string, Source>();
  const isThere = (path: string): boolean =>
    exists(join(workspace, path)) || paths.some((entry) => `${path}/`.startsWith(`${entry}/`));

  /** `above` holds the copy of each folder on the way here, by its real path. */
  function add(path: string, from: string, above: ReadonlyMap<string, string>): void {
    const isLink = Deno.lstatSync(from).isSymlink;
    const real = isLink ? targetOf(from) : from;
    if (!real) return;
    const own = isLink ? pathWithin(checkout, real) : undefined;
    const counterpart = above.get(real) ?? (own !== undefined && isThere(own) ? own : undefined);
    if (counterpart !== undefined) {
      return void supply.set(path, { kind: "link", target: relative(dirname(path), counterpart) || "." });
    }
    const { isFile, isDirectory, mtime, size } = Deno.statSync(real);
    if (isFile) supply.set(path, { kind: "file", from: real, version: `${mtime?.getTime()} ${size}` });
    // A copy would go on importing from the checkout, so it gets a layer in its place.
    if (!isDirectory || isVirtualEnvironment(real)) return;
    supply.set(path, { kind: "folder" });
    const inside = new Map(above).set(real, path);
    for (const { name } of listFolder(real)) add(`${path}/${name}`, join(real, name), inside);
  }

  for (const path of paths) add(path, join(checkout, path), new Map([[checkout, "."]]));
  return supply;
}

/** Undefined for a link that leads nowhere, or round in a circle. */
function targetOf(link: string): string | undefined {
  try {
    return Deno.realPathSync(link);
  } catch {
    return undefined;
  }
}
