// Gives every source file of a listing its outline, parsing only the contents that the cache has not seen.
import { compareText } from "../core/text.ts";
import type { CachedOutline, OutlineCache } from "./cache.ts";
import { type Language, languageOf } from "./language.ts";
import type { Listing } from "./listing.ts";
import { type Definition, type Links, type Outline, skippedOutline } from "./outline.ts";

export class SourceFile {
  #definitions: string | Definition[];

  /** Definitions that come as JSON are parsed when first asked for. */
  constructor(
    readonly path: string,
    readonly language: Language,
    readonly links: Links,
    definitions: string | Definition[],
  ) {
    this.#definitions = definitions;
  }

  get definitions(): Definition[] {
    if (typeof this.#definitions === "string") {
      this.#definitions = JSON.parse(this.#definitions) as Definition[];
    }
    return this.#definitions;
  }
}

export interface Sources {
  /** In path order. */
  files: SourceFile[];
  /** How many contents had to be read. */
  parsed: number;
}

export type OnProgress = (done: number, total: number) => void;

interface Content {
  key: string;
  id: string;
  language: Language;
}

const BATCH_BYTES = 512 * 1024;
/** A thread costs about as much to start as this much source takes to parse. */
const BYTES_PER_THREAD = 1024 * 1024;
const MAX_THREADS = 8;

export async function loadSources(
  listing: Listing,
  cache: OutlineCache,
  onProgress?: OnProgress,
): Promise<Sources> {
  const wanted: (Content & { path: string })[] = [];
  for (const [path, id] of listing.files) {
    const language = languageOf(path);
    if (language) wanted.push({ path, id, language, key: `${id} ${language}` });
  }
  const keys = wanted.map(({ key }) => key);
  const known = cache.read(keys);
  const missing = new Map(
    wanted.filter(({ key }) => !known.has(key)).map((content) => [content.key, content]),
  );
  if (missing.size > 0) {
    cache.prune(keys);
    let done = 0;
    onProgress?.(done, missing.size);
    await outlineContents(listing, [...missing.values()], (batch, outlines) => {
      const rows = outlines.map((
        outline,
        index,
      ): [string, CachedOutline] => [batch[index]?.key ?? "", pack(outline)]);
      cache.write(rows);
      for (const [key, outline] of rows) known.set(key, outline);
      onProgress?.(done += batch.length, missing.size);
    });
  }
  const huge = pack(skippedOutline("huge"));
  const files = wanted.map(({ path, language, key }) => {
    const [links, definitions] = known.get(key) ?? huge;
    return new SourceFile(path, language, JSON.parse(links), definitions);
  });
  return { files: files.sort((a, b) => compareText(a.path, b.path)), parsed: missing.size };
}

async function outlineContents(
  listing: Listing,
  contents: Content[],
  save: (batch: Content[], outlines: Outline[]) => void,
): Promise<void> {
  const [sizes, { inThisThread, inWorker }] = await Promise.all([
    listing.sizes(contents.map(({ id }) => id)),
    import("./parse/worker.ts"),
  ]);
  const huge = contents.filter(({ id }) => !sizes.has(id));
  if (huge.length > 0) save(huge, huge.map(() => skippedOutline("huge")));

  const batches = inBatches(contents.filter(({ id }) => sizes.has(id)), ({ id }) => sizes.get(id) ?? 0);
  const threads = Math.min(
    batches.length * BATCH_BYTES / BYTES_PER_THREAD,
    navigator.hardwareConcurrency,
    MAX_THREADS,
  );
  const work = async (start: typeof inWorker): Promise<void> => {
    using outliner = start();
    for (let batch = batches.shift(); batch; batch = batches.shift()) {
      const texts = await listing.read(batch.map(({ id }) => id));
      save(
        batch,
        await outliner.outline(batch.map(({ language }, index) => ({ language, text: texts[index] ?? "" }))),
      );
    }
  };
  if (threads < 2) await work(inThisThread);
  else await Promise.all(Array.from({ length: threads }, () => work(inWorker)));
}

function inBatches<T>(items: T[], sizeOf: (item: T) => number): T[][] {
  const batches: T[][] = [];
  let size = Infinity;
  for (const item of items) {
    if (size >= BATCH_BYTES) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(item);
    size += sizeOf(item);
  }
  return batches;
}

function pack({ links, definitions }: Outline): CachedOutline {
  return [JSON.stringify(links), JSON.stringify(definitions)];
}
