// Keeps what a set-up made, so that any workspace whose inputs are the same can be given a copy.
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { z } from "zod";
import { sha256 } from "../../core/documents/signature.ts";
import type { Change } from "../git/snapshots.ts";
import { exists, listFolder, readText, remove, writeAtomic } from "../system/files.ts";
import { awaitLock } from "../system/lock.ts";
import { cacheFolder } from "../places.ts";
import { digestOf } from "./setup_inputs.ts";
import type { Slot } from "./slots.ts";
import type { Source, Supply } from "./supplied_files.ts";

/** Toolchains and unpinned dependencies are inputs that no tree shows. */
const FRESH_MS = 24 * 3600_000;
/** Longer than any run that may still be copying from it. */
const KEPT_MS = 2 * FRESH_MS;
const KEPT_OUTPUTS = 4;
/** One that was found this lately may be in the middle of being copied. */
const IN_USE_MS = 120_000;
const THIS_PROCESS = crypto.randomUUID();

const outputSchema = z.object({
  key: z.string(),
  inputs: z.array(z.string()),
  digest: z.string(),
  madeIn: z.string(),
  /** Set if it made no file. It must then have acted elsewhere, and each run has to do that again. */
  process: z.string().optional(),
  /** A link is followed by its target. A `placed` file holds the path of the slot. */
  entries: z.array(z.tuple([z.string(), z.enum(["folder", "file", "placed", "link"]), z.string()])),
});

type Output = z.infer<typeof outputSchema>;

export class SetupCache {
  readonly #root = join(cacheFolder(), "setup");
  readonly #folder: string;
  readonly #outputs = new Map<string, Output | undefined>();

  constructor(private readonly slot: Slot) {
    this.#folder = join(this.#root, sha256(dirname(slot.folder)).slice(0, 12));
  }

  /** One set-up at a time, so that the others can take its output. */
  turn(): Promise<Disposable> {
    Deno.mkdirSync(this.#root, { recursive: true, mode: 0o700 });
    return awaitLock(`${this.#folder}.lock`);
  }

  /** `key` names all that the set-up depends on outside the tree, whose files are given. */
  find(key: string, files: readonly Change[]): Supply | undefined {
    for (const name of namesIn(this.#folder).filter((name) => ageOf(name) < FRESH_MS)) {
      const output = this.#read(name);
      if (output?.key !== key || (output.process ?? THIS_PROCESS) !== THIS_PROCESS) continue;
      const whole = join(this.#folder, name, "output.json");
      if (output.digest !== digestOf(output.inputs, files) || !exists(whole)) continue;
      Deno.utimeSync(join(this.#folder, name), new Date(), new Date());
      return this.#supplyOf(name, output);
    }
  }

  /** The files stay, since another clone may be copying them. */
  expire(): void {
    for (const name of namesIn(this.#folder)) remove(join(this.#folder, name, "output.json"));
  }

  /** Copies what was `made` in the slot. Call it in a turn. */
  save(key: string, inputs: string[], files: readonly Change[], made: [string, Deno.FileInfo][]): Supply {
    this.#prune();
    const name = `${Date.now()}-${crypto.randomUUID().slice(0, 8)}`;
    const { folder: madeIn, dir } = this.slot;
    const entries = made.flatMap(
      ([path, { isDirectory, isSymlink, isFile, mode }], index): Output["entries"] => {
        if (isDirectory) return [[path, "folder", ""]];
        if (isSymlink) return [[path, "link", Deno.readLinkSync(join(dir, path))]];
        if (!isFile) return [];
        const [bytes, copy] = [Deno.readFileSync(join(dir, path)), join(this.#folder, name, String(index))];
        Deno.mkdirSync(dirname(copy), { recursive: true });
        Deno.writeFileSync(copy, bytes, { mode: mode ?? undefined });
        return [[path, Buffer.from(bytes.buffer).includes(madeIn) ? "placed" : "file", String(index)]];
      },
    );
    const process = entries.length > 0 ? undefined : THIS_PROCESS;
    const output = { key, inputs, digest: digestOf(inputs, files), madeIn, process, entries };
    // Last, since it is by this file that the output counts as whole.
    writeAtomic(join(this.#folder, name, "output.json"), JSON.stringify(output));
    return this.#supplyOf(name, output);
  }

  #read(name: string): Output | undefined {
    const text = this.#outputs.get(name) ? undefined : readText(join(this.#folder, name, "output.json"));
    if (text) this.#outputs.set(name, outputSchema.safeParse(JSON.parse(text)).data);
    return this.#outputs.get(name);
  }

  #supplyOf(name: string, { entries, madeIn }: Output): Supply {
    return new Map(entries.map(([path, kind, detail]): [string, Source] => {
      if (kind === "folder") return [path, { kind }];
      if (kind === "link") return [path, { kind, target: detail.replace(madeIn, () => this.slot.folder) }];
      const from = `${this.#folder}/${name}/${detail}`;
      return [path, { kind: "file", from, madeIn: kind === "placed" ? madeIn : undefined }];
    }));
  }

  #prune(): void {
    for (
      const path of namesIn(this.#folder).slice(KEPT_OUTPUTS - 1).map((name) => join(this.#folder, name))
    ) {
      if (Math.abs(Date.now() - Number(Deno.statSync(path).mtime)) > IN_USE_MS) remove(path);
    }
    for (const folder of namesIn(this.#root).map((name) => join(this.#root, name))) {
      for (const name of namesIn(folder)) if (ageOf(name) > KEPT_MS) remove(join(folder, name));
    }
  }
}

/** The newest first. */
function namesIn(folder: string): string[] {
  return listFolder(folder).filter(({ isDirectory }) => isDirectory).map(({ name }) => name).reverse();
}

function ageOf(name: string): number {
  return Math.abs(Date.now() - parseInt(name));
}
