// The files of a checkout or of a commit, each with the id of its content. No modification time is trusted.
import { join } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { git, gitBytes, splitNul } from "../../exec/git/git.ts";
import { unlessMissing } from "../../exec/system/files.ts";
import { languageOf } from "./language.ts";

const MAX_FILE_BYTES = 1024 * 1024;

/** The content id of a working file that is too large to read, or of a kind that is never read. */
const UNREAD = "unread";
const VENDORED = /(^|\/)(node_modules|graphify-out)\//;
const TEXTS_AT_ONCE = 500;

export class Listing {
  readonly #dir: string;
  /** The text of the files that git has not stored, as it was when they were hashed. */
  readonly #unstored = new Map<string, string>();
  readonly #files: Map<string, string>;

  private constructor(dir: string, files: Map<string, string>) {
    this.#dir = dir;
    this.#files = files;
  }

  /** The working files at `dir`: untracked ones in, ignored ones out. */
  static async ofCheckout(dir: string): Promise<Listing> {
    const [listing, status] = await Promise.all([
      git(dir, ["ls-files", "--stage", "-z"]).then((staged) =>
        new Listing(dir, regularFiles(staged, "100644 "))
      ),
      git(dir, [
        "status",
        "--porcelain",
        "-z",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules",
      ]),
    ]);
    for (const entry of splitNul(status)) {
      const path = entry.slice("XY ".length);
      if (entry[1] === " " || VENDORED.test(path)) continue;
      const id = await listing.#hashWorkingFile(path);
      if (id) listing.#files.set(path, id);
      else listing.#files.delete(path);
    }
    return listing;
  }

  static async ofTree(dir: string, tree: string): Promise<Listing> {
    const entries = await git(dir, ["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", tree]);
    return new Listing(dir, regularFiles(entries, "100644 blob "));
  }

  /** Path to git blob id. */
  get files(): ReadonlyMap<string, string> {
    return this.#files;
  }

  /** The size of each content that can be read: one that is missing here is over the limit. */
  async sizes(ids: string[]): Promise<Map<string, number>> {
    const stored = ids.filter((id) => id !== UNREAD && !this.#unstored.has(id));
    const listed = new TextDecoder().decode(await this.#catFile("--batch-check=%(objectsize)", stored));
    if (listed.includes("missing")) {
      throw new HarnessError("operational", `git has lost the content of a file in ${this.#dir}`, {
        hint: "Look for the damage with: git fsck",
      });
    }
    const sizes = new Map(listed.split("\n").map((size, index) => [stored[index], Number(size)]));
    return new Map(ids.flatMap((id) => {
      const size = this.#unstored.get(id)?.length ?? sizes.get(id) ?? Infinity;
      return size <= MAX_FILE_BYTES ? [[id, size]] : [];
    }));
  }

  /** The texts of contents that `sizes` accepts. They come from git, so a later edit cannot change them. */
  async read(ids: string[]): Promise<string[]> {
    let rest = await this.#catFile("--batch=%(objectsize)", ids.filter((id) => !this.#unstored.has(id)));
    const decoder = new TextDecoder();
    return ids.map((id) => {
      const unstored = this.#unstored.get(id);
      if (unstored !== undefined) return unstored;
      const start = rest.indexOf(0x0a) + 1;
      const end = start + Number(decoder.decode(rest.subarray(0, start)));
      const text = decoder.decode(rest.subarray(start, end));
      rest = rest.subarray(end + 1);
      return text;
    });
  }

  /** The texts of source files that are not skipped, a few in memory at a time. */
  async *texts(paths: string[]): AsyncGenerator<[path: string, text: string]> {
    for (let start = 0; start < paths.length; start += TEXTS_AT_ONCE) {
      const batch = paths.slice(start, start + TEXTS_AT_ONCE);
      const texts = await this.read(batch.map((path) => this.#files.get(path) ?? UNREAD));
      for (const [index, path] of batch.entries()) yield [path, texts[index] ?? ""];
    }
  }

  async #catFile(mode: string, ids: string[]): Promise<Uint8Array> {
    if (ids.length === 0) return new Uint8Array();
    return await gitBytes(this.#dir, ["cat-file", mode, "--buffer"], { input: `${ids.join("\n")}\n` });
  }

  /** Hashes as git would, so that committing a file does not make it new to the cache. */
  async #hashWorkingFile(path: string): Promise<string | undefined> {
    const file = join(this.#dir, path);
    const info = unlessMissing(() => Deno.lstatSync(file));
    if (!info?.isFile) return undefined;
    // A tsconfig may extend a file of any name.
    const isRead = languageOf(path) || /\.json[c5]?$|[tj]sconfig[^/]*$/.test(path);
    if (!isRead || info.size > MAX_FILE_BYTES) return UNREAD;
    const bytes = unlessForbidden(() => unlessMissing(() => Deno.readFileSync(file)));
    if (!bytes) return undefined;
    const header = new TextEncoder().encode(`blob ${bytes.length}\0`);
    const blob = new Uint8Array(header.length + bytes.length);
    blob.set(header);
    blob.set(bytes, header.length);
    const id = await sha1(blob);
    this.#unstored.set(id, new TextDecoder().decode(bytes));
    return id;
  }
}

/** By Web Crypto, because node:crypto is slow to load. */
export async function sha1(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-1", bytes)).toHex();
}

/** Reads `<prefix><id> … TAB <path>` entries, leaving out symbolic links and submodules. */
function regularFiles(entries: string, prefix: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const entry of entries.split("\0")) {
    const tab = entry.indexOf("\t");
    const path = entry.slice(tab + 1);
    if (!entry.startsWith("100") || VENDORED.test(path)) continue;
    const space = entry.indexOf(" ", prefix.length);
    files.set(path, entry.slice(prefix.length, space > 0 && space < tab ? space : tab));
  }
  return files;
}

function unlessForbidden<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return undefined;
    throw error;
  }
}
