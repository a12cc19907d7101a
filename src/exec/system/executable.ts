import { delimiter, resolve } from "node:path";
import { IS_WINDOWS, ownSpelling } from "./platform.ts";

/** Windows has no executable bit, and a program's name goes without its extension. */
const EXTENSIONS = IS_WINDOWS ? ["", ".exe", ".cmd", ".bat"] : [""];

/** Whether `program`, a path or a name on PATH, is a file that can be executed. */
export function isExecutable(program: string): boolean {
  return findExecutable(program) !== undefined;
}

/** The file that a process in `cwd` would start, with this PATH. */
export function findExecutable(program: string, cwd = ".", path = Deno.env.get("PATH")): string | undefined {
  const folders = isPath(program) ? [""] : (path ?? "").split(delimiter);
  return folders.flatMap((folder) => EXTENSIONS.map((extension) => resolve(cwd, folder, program + extension)))
    .find(canRun);
}

/** As opposed to a name that is looked up on PATH. */
export function isPath(program: string): boolean {
  return ownSpelling(program).includes("/");
}

function canRun(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && (IS_WINDOWS || ((mode ?? 0) & 0o111) !== 0);
  } catch {
    return false;
  }
}
