// Paths as git spells them: relative to the top, with forward slashes. The top itself is "".
import { posix } from "node:path";

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function joinPath(...parts: string[]): string {
  const path = posix.join(...parts).replace(/\/$/, "");
  return path === "." ? "" : path;
}

/** The folder and every one above it, nearest first. */
export function ancestors(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...ancestors(folderOf(folder))];
}

export function isInside(path: string, folder: string): boolean {
  return folder === "" || path.startsWith(`${folder}/`);
}

export function isTest(path: string): boolean {
  return /(^|\/)(tests?|specs?|__tests__|fixtures?)\/|[._-](test|spec)\.\w+$|(^|\/)test_|Tests?\.java$/.test(
    path,
  );
}
