// The untracked files that a workspace is given: copies of the user's, and the output of the set-up.
// Each is put back only if it has been touched, so that a large `node_modules` is cheap to keep clean.
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { exists, remove, unlessMissing } from "../system/files.ts";
import { realPath } from "../system/paths.ts";

export type Source =
  | { kind: "folder" }
  | { kind: "link"; target: string }
  /** `version` changes with the content. `madeIn` is the slot whose path the file holds, if it holds one. */
  | { kind: "file"; from: string; version?: string; madeIn?: string };

/** By path, each folder ahead of what is in it. */
export type Supply = ReadonlyMap<string, Source>;

export class SuppliedFiles {
  #supply: Supply = new Map();
  readonly #stamps = new Map<string, string>();

  constructor(private readonly slot: { folder: string; dir: string }) {}

  /** The outermost paths, each folder with its closing slash. */
  get roots(): string[] {
    return [...this.#supply].filter(([path]) => !this.#supply.has(dirname(path)))
      .map(([path, { kind }]) => kind === "folder" ? `${path}/` : path);
  }

  sourceOf(path: string): Source | undefined {
    return this.#supply.get(path);
  }

  /** Whether the file is supplied, and has not been touched since. */
  isIntact(path: string, info: Deno.FileInfo): boolean {
    const source = this.#supply.get(path);
    return source !== undefined && this.#stamps.get(path) === stampOf(source, info);
  }

  /** Makes what lies at and under the `untracked` paths exactly `supply`, but for what is `spared`. */
  place(supply: Supply, untracked: string[], isSpared: (path: string) => boolean): void {
    const { dir } = this.slot;
    this.#supply = supply;
    const intact = new Set<string>();
    walk(dir, untracked, (path, info) => {
      if (info.isDirectory ? supply.get(path)?.kind === "folder" : this.isIntact(path, info)) {
        return intact.add(path).size > 0;
      }
      if (supply.has(path) || !isSpared(info.isDirectory ? `${path}/` : path)) remove(join(dir, path));
      return false;
    });
    for (const [path, source] of supply) {
      // Never over a tracked file, nor through a tracked link.
      if (intact.has(path) || exists(join(dir, path))) continue;
      if (!intact.has(dirname(path)) && !makeFolder(dirname(join(dir, path)))) continue;
      this.#create(path, source);
      intact.add(path);
    }
  }

  /** Takes the files on disk for those of `supply`, which was copied from them. */
  adopt(supply: Supply): void {
    for (const [path, source] of supply) this.#note(path, source);
  }

  #create(path: string, source: Source): void {
    const target = join(this.slot.dir, path);
    if (source.kind === "folder") return Deno.mkdirSync(target);
    if (source.kind === "link") Deno.symlinkSync(source.target, target);
    else if (!source.madeIn) Deno.copyFileSync(source.from, target);
    else {
      const bytes = Buffer.from(Deno.readFileSync(source.from));
      const { madeIn } = source;
      for (let at = bytes.indexOf(madeIn); at >= 0; at = bytes.indexOf(madeIn, at + 1)) {
        bytes.write(this.slot.folder, at);
      }
      Deno.writeFileSync(target, bytes, { mode: Deno.statSync(source.from).mode ?? undefined });
    }
    this.#note(path, source);
  }

  #note(path: string, source: Source): void {
    const info = unlessMissing(() => Deno.lstatSync(join(this.slot.dir, path)));
    if (info) this.#stamps.set(path, stampOf(source, info));
  }
}

/** Visits what is at each path, and goes into a folder if `visit` says so. It follows no link. */
export function walk(
  dir: string,
  paths: readonly string[],
  visit: (path: string, info: Deno.FileInfo) => boolean,
): void {
  for (const path of paths.map((each) => each.replace(/\/$/, ""))) {
    const info = unlessMissing(() => Deno.lstatSync(`${dir}/${path}`));
    if (!info || !visit(path, info) || !info.isDirectory) continue;
    walk(dir, [...Deno.readDirSync(`${dir}/${path}`)].map(({ name }) => `${path}/${name}`), visit);
  }
}

/** No program can set `ctime`, but Deno gives it in whole seconds. */
function stampOf(source: Source, { ctime, mtime, ino, size }: Deno.FileInfo): string {
  const origin = source.kind === "file"
    ? source.from + source.version
    : source.kind === "link" && source.target;
  return `${ctime?.getTime()} ${mtime?.getTime()} ${ino} ${size} ${origin}`;
}

function makeFolder(path: string): boolean {
  if (realPath(path) !== path) return false;
  Deno.mkdirSync(path, { recursive: true });
  return true;
}
