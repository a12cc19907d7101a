// What is detected in a folder as it is now, and how that is shown.
import { join } from "node:path";
import { type Detection, detectProject } from "../project/detect/detect.ts";
import { DEPTH } from "../project/detect/files.ts";
import type { Command } from "../project/detect/toolchain.ts";
import { oneLine } from "../../core/text.ts";
import { askGit, splitNul } from "../../exec/git/git.ts";
import { isFile, listFolder, readText } from "../../exec/system/files.ts";

export async function detectAt(root: string): Promise<Detection> {
  const listed = await askGit(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const isThere = (path: string): boolean => isFile(join(root, path));
  const paths = (listed === undefined ? walk(root, "", DEPTH) : splitNul(listed))
    .filter((path) => path.includes("/") || isThere(path));
  const read = (wanted: readonly string[]): Promise<Map<string, string>> =>
    Promise.resolve(new Map(wanted.filter(isThere).map((path) => [path, readText(join(root, path)) ?? ""])));
  return await detectProject({ paths, read });
}

export function withSource({ command, source }: Command): string {
  return `${oneLine(command, 300)} (from ${oneLine(source)})`;
}

function walk(root: string, folder: string, depth: number): string[] {
  return listFolder(join(root, folder)).flatMap(({ name, isDirectory }) => {
    if (!isDirectory) return [folder + name];
    return depth > 0 && !/^(?:node_modules|\.(?!github$).*)$/.test(name)
      ? walk(root, `${folder}${name}/`, depth - 1)
      : [];
  });
}
