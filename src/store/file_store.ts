// The store as files under the git directory. Its locks are the kernel's, so none outlives its holder.
import { join } from "node:path";
import { sha256 } from "../core/documents/signature.ts";
import { HarnessError } from "../core/error.ts";
import { exists, listFolder, readText, sizeOf, writeAtomic } from "../exec/system/files.ts";
import { lock, tryLock } from "../exec/system/lock.ts";
import type { Store } from "./store.ts";

const NEWLINE = 0x0a;
const POLL_MS = 100;
const LONGEST_CHANGE_LOG = 1_000_000;

export class FileStore implements Store {
  /** By journal, the byte at which each line that has been read ends. */
  readonly #ends = new Map<string, number[]>();

  constructor(private readonly folder: string) {}

  read(journal: string, position = 0): Promise<string[]> {
    return Promise.try(() => this.#read(journal, position));
  }

  append(journal: string, position: number, lines: readonly string[]): Promise<boolean> {
    return Promise.try(() => {
      using _held = this.#lock(journal);
      const path = this.#journal(journal);
      this.#read(journal, this.#ends.get(journal)?.length ?? 0);
      const ends = this.#ends.get(journal) ?? [];
      if (ends.length !== position) return false;
      const text = lines.map((line) => `${line}\n`).join("");
      if (position === 0) writeAtomic(path, text);
      else {
        // Over any line that a crash cut short.
        Deno.truncateSync(path, ends.at(-1));
        Deno.writeTextFileSync(path, text, { append: true });
      }
      Deno.writeTextFileSync(this.#changeLog, `${journal}\n`, {
        append: sizeOf(this.#changeLog) < LONGEST_CHANGE_LOG,
      });
      return true;
    });
  }

  list(): Promise<string[]> {
    return Promise.try(() =>
      listFolder(join(this.folder, "features")).map(({ name }) => name).filter((name) =>
        exists(this.#journal(name))
      )
    );
  }

  watch(listener: (journal?: string) => void): Disposable {
    let offset = sizeOf(this.#changeLog);
    const timer = setInterval(() => {
      const size = sizeOf(this.#changeLog);
      if (size < offset) listener();
      const names = size > offset ? new TextDecoder().decode(readBytes(this.#changeLog, offset, size)) : "";
      offset = size;
      for (const name of new Set(names.split("\n"))) if (name) listener(name);
    }, POLL_MS);
    Deno.unrefTimer(timer);
    return { [Symbol.dispose]: () => clearInterval(timer) };
  }

  putBlob(journal: string, text: string): Promise<string> {
    return Promise.try(() => {
      const hash = sha256(text);
      if (!exists(this.#path(journal, `blobs/${hash}`))) {
        writeAtomic(this.#path(journal, `blobs/${hash}`), text);
      }
      return hash;
    });
  }

  getBlob(journal: string, hash: string): Promise<string | undefined> {
    // A stored feature may keep the texts that an approval signs in a folder of their own.
    return Promise.try(() =>
      readText(this.#path(journal, `blobs/${hash}`)) ?? readText(this.#path(journal, `signed/${hash}.txt`))
    );
  }

  /** The text of each of a journal's blobs. */
  blobs(journal: string): string[] {
    return ["blobs", "signed"].flatMap((folder) =>
      listFolder(this.#path(journal, folder)).flatMap(({ name }) =>
        readText(this.#path(journal, `${folder}/${name}`)) ?? []
      )
    );
  }

  lease(journal: string): Promise<AsyncDisposable | undefined> {
    return Promise.try(() => {
      using _held = this.#lock(journal);
      const lease = tryLock(this.#path(journal, "lease"));
      return lease && { [Symbol.asyncDispose]: () => Promise.resolve(lease[Symbol.dispose]()) };
    });
  }

  isLeased(journal: string): Promise<boolean> {
    return Promise.try(() => {
      if (!exists(this.#path(journal, "lease"))) return false;
      // Under the lock, or this look would make a loop think that the feature is taken.
      using _held = this.#lock(journal);
      using probe = tryLock(this.#path(journal, "lease"));
      return probe === undefined;
    });
  }

  /** A last line with no newline is not yet a line. */
  #read(journal: string, position: number): string[] {
    const path = this.#journal(journal);
    const ends = (this.#ends.get(journal) ?? []).slice(0, position);
    const [known, start, size] = [ends.length, ends.at(-1) ?? 0, sizeOf(path)];
    if (size < start) {
      this.#ends.delete(journal);
      throw new HarnessError("operational", `${path} was cut short while it was in use`, {
        hint: "Run the command again, which goes on from the entries that are left",
      });
    }
    const bytes = readBytes(path, start, size);
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) {
      ends.push(start + at + 1);
    }
    this.#ends.set(journal, ends);
    return new TextDecoder().decode(bytes).split("\n").slice(position - known, -1);
  }

  #lock(journal: string): Disposable {
    return lock(this.#path(journal, "lock"));
  }

  #journal(journal: string): string {
    return this.#path(journal, "journal.jsonl");
  }

  #path(journal: string, name: string): string {
    return join(this.folder, "features", journal, name);
  }

  get #changeLog(): string {
    return join(this.folder, "changes");
  }
}

function readBytes(path: string, start: number, end: number): Uint8Array {
  const bytes = new Uint8Array(end - start);
  if (bytes.length === 0) return bytes;
  using file = Deno.openSync(path);
  file.seekSync(start, Deno.SeekMode.Start);
  for (let filled = 0; filled < bytes.length;) filled += file.readSync(bytes.subarray(filled)) ?? Infinity;
  return bytes;
}
