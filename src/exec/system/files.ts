import { dirname } from "node:path";
import { assertFits, type FileLimit } from "../../core/limits.ts";

/** The file's text less any BOM, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => new TextDecoder().decode(Deno.readFileSync(path)));
}

/** As `readText`, but a file past the limit is refused unread. */
export function readLimited(path: string, limit: FileLimit, name = path): string | undefined {
  const size = unlessMissing(() => Deno.statSync(path).size);
  if (size === undefined) return undefined;
  assertFits(name, size, limit);
  return readText(path);
}

/** In bytes; 0 if there is no such file. */
export function sizeOf(path: string): number {
  return unlessMissing(() => Deno.statSync(path).size) ?? 0;
}

export function exists(path: string): boolean {
  return unlessMissing(() => Deno.lstatSync(path)) !== undefined;
}

/** Follows a link. */
export function isFile(path: string): boolean {
  return unlessMissing(() => Deno.statSync(path))?.isFile ?? false;
}

/** A folder's entries by name; none if there is no such folder. */
export function listFolder(path: string): Deno.DirEntry[] {
  const entries = unlessMissing(() => [...Deno.readDirSync(path)]) ?? [];
  return entries.sort((a, b) => a.name < b.name ? -1 : 1);
}

/** Readers see the old content or the new, even if this process is killed half-way. */
export function writeAtomic(path: string, content: string | Uint8Array): void {
  const temporary = `${path}.${Deno.pid}.tmp`;
  Deno.mkdirSync(dirname(path), { recursive: true });
  try {
    Deno.writeFileSync(temporary, typeof content === "string" ? new TextEncoder().encode(content) : content);
    Deno.renameSync(temporary, path);
  } catch (error) {
    remove(temporary);
    throw error;
  }
}

/** Removes what a killed `writeAtomic` left in a folder, of one file or of all. Nobody may be writing them. */
export function removeHalfWritten(folder: string, file = ""): void {
  for (const { name } of listFolder(folder)) {
    if (name.startsWith(file) && /\.\d+\.tmp$/.test(name)) remove(`${folder}/${name}`);
  }
}

export function remove(path: string): void {
  try {
    unlessMissing(() => Deno.removeSync(path, { recursive: true }));
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
    // Go's module cache is read-only, and so is what a test of permissions leaves.
    makeWritable(path);
    Deno.removeSync(path, { recursive: true });
  }
}

function makeWritable(path: string): void {
  if (!Deno.lstatSync(path).isDirectory) return;
  Deno.chmodSync(path, 0o700);
  for (const { name } of listFolder(path)) makeWritable(`${path}/${name}`);
}

export function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}

/** Changes whenever the file does. */
export function stampOf(path: string): string {
  try {
    const { size, mtime } = Deno.statSync(path);
    return `${size}@${mtime?.getTime()}`;
  } catch {
    return "-";
  }
}

/** Changes whenever a file under the folder does. */
export function stampOfFolder(path: string): string {
  return listFolder(path).map(({ name, isDirectory }) =>
    `${name}(${(isDirectory ? stampOfFolder : stampOf)(`${path}/${name}`)})`
  ).join("");
}
