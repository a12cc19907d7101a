// Edits to a folder, held in memory so that they can be shown first and then made all together or not at all.
import { join } from "node:path";
import { HarnessError, messageOf } from "../../core/error.ts";
import { unlessMissing } from "../../exec/system/files.ts";
import { realPath } from "../../exec/system/paths.ts";

export interface Change {
  /** Relative to the draft's root. */
  path: string;
  /** Undefined where there is no file. */
  before: string | undefined;
  after: string | undefined;
  /** What the edit is for, in a few words. */
  note?: string;
  /** The mode of a file that is new. */
  mode?: number;
  /** A safety copy, which is left out when the plan is shown. */
  isBackup?: boolean;
}

export class Draft {
  /** What a person should know, chiefly what is left alone and why. */
  readonly notices: string[] = [];
  /** Folders to remove afterwards if they are empty. */
  readonly spareFolders: string[] = [];
  readonly #files = new Map<string, Change>();

  constructor(readonly root: string) {}

  get changes(): Change[] {
    return [...this.#files.values()].filter(({ before, after }) => before !== after);
  }

  /** The file as it will be. */
  read(path: string): string | undefined {
    const change = this.#files.get(this.#keyOf(path));
    return change ? change.after : readExactly(join(this.root, path));
  }

  write(
    path: string,
    after: string | undefined,
    details: Pick<Change, "note" | "mode" | "isBackup"> = {},
  ): void {
    const earlier = this.#files.get(this.#keyOf(path)) ?? { path, before: this.read(path) };
    this.#files.set(this.#keyOf(path), { ...earlier, after, ...details });
  }

  remove(path: string, note?: string): void {
    this.write(path, undefined, { note });
  }

  /** Two paths may lead to one file, as CLAUDE.md and AGENTS.md often do. */
  #keyOf(path: string): string {
    try {
      return realPath(join(this.root, path));
    } catch {
      // Reading it will name the cause.
      return path;
    }
  }
}

/** Text that encodes back to the very same bytes, BOM included. */
export function readExactly(path: string): string | undefined {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  try {
    return unlessMissing(() => decoder.decode(Deno.readFileSync(path)));
  } catch (cause) {
    const isEncoding = cause instanceof TypeError;
    const reason = isEncoding ? "It is not UTF-8 text" : messageOf(cause);
    const hint = `${isEncoding ? "Save it as UTF-8" : "Make it a readable file"}, then run the command again`;
    throw new HarnessError("operational", `Cannot read ${path}: ${reason}`, { cause, hint });
  }
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
