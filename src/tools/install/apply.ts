// Carries a draft out. A link stays a link, a file keeps its mode, and a failure undoes what came before it.
import { dirname, join } from "node:path";
import { HarnessError, messageOf } from "../../core/error.ts";
import { exists, listFolder, remove, unlessMissing } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";
import { type Change, type Draft, readExactly } from "./draft.ts";

type Undo = () => void;

export function apply({ root, changes, spareFolders }: Draft): void {
  const undos: Undo[] = [];
  for (const change of changes) {
    try {
      make(change, realPath(join(root, change.path)), undos);
    } catch (cause) {
      for (const undo of undos.reverse()) undo();
      throw new HarnessError("operational", `Cannot change ${change.path}: ${messageOf(cause)}`, {
        cause,
        hint: "Every file is as it was. Mend the cause, then run the command again",
      });
    }
  }
  // Reversed, the order puts a folder after everything in it.
  for (const folder of spareFolders.toSorted().reverse().map((path) => join(root, path))) {
    const isFolder = unlessMissing(() => Deno.lstatSync(folder))?.isDirectory;
    if (isFolder && listFolder(folder).length === 0) Deno.removeSync(folder);
  }
}

/** The folders that writing `path` would create, outermost first. */
export function missingFolders(path: string): string[] {
  const folder = dirname(path);
  return exists(folder) ? [] : [...missingFolders(folder), folder];
}

function make({ before, after, mode: newMode }: Change, path: string, undos: Undo[]): void {
  if (readExactly(path) !== before) throw new Error("It changed after the plan was made");
  for (const folder of missingFolders(path)) {
    Deno.mkdirSync(folder);
    undos.push(() => Deno.removeSync(folder));
  }
  const mode = unlessMissing(() => Deno.statSync(path))?.mode ?? newMode;
  put(path, after, mode);
  undos.push(() => put(path, before, mode));
}

function put(path: string, text: string | undefined, mode: number | undefined): void {
  if (text === undefined) return Deno.removeSync(path);
  const temporary = `${path}.${Deno.pid}.tmp`;
  try {
    Deno.writeTextFileSync(temporary, text, { mode });
    Deno.renameSync(temporary, path);
  } finally {
    remove(temporary);
  }
}
