// Shares the parsing of many files among threads.
import type { CachedOutline } from "../cache.ts";
import type { Listing } from "../listing.ts";
import { skippedOutline } from "../outline.ts";
import { packOutline, type SourceFile } from "../source_file.ts";
import { inThisThread, inWorker, type Outliner } from "./worker.ts";

const BATCH_BYTES = 512 * 1024;
/** A thread costs about as much to start and warm up as this much source takes to parse. */
const BYTES_PER_THREAD = 1024 * 1024;
const MAX_THREADS = 8;

export async function outlineFiles(
  listing: Listing,
  files: SourceFile[],
  save: (rows: [key: string, outline: CachedOutline][]) => void,
): Promise<void> {
  const idOf = ({ path }: SourceFile): string => listing.files.get(path) ?? "";
  const sizes = await listing.sizes(files.map(idOf));
  const huge = files.filter((file) => !sizes.has(idOf(file)));
  if (huge.length > 0) save(huge.map(({ key }) => [key, packOutline(skippedOutline("huge"))]));

  const bytes = sizes.values().reduce((sum, size) => sum + size, 0);
  const threads = Math.min(Math.floor(bytes / BYTES_PER_THREAD), navigator.hardwareConcurrency, MAX_THREADS);
  const readable = files.filter((file) => sizes.has(idOf(file)));
  const batches = inBatches(
    readable,
    (file) => sizes.get(idOf(file)) ?? 0,
    threads < 2 ? 2 * BYTES_PER_THREAD : BATCH_BYTES,
  );
  const work = async (start: () => Outliner): Promise<void> => {
    using outliner = start();
    for (let batch = batches.shift(); batch; batch = batches.shift()) {
      const texts = await listing.read(batch.map(idOf));
      save(
        await outliner.outline(
          batch.map(({ key, language }, index) => ({ key, language, text: texts[index] ?? "" })),
        ),
      );
    }
  };
  if (threads < 2) await work(inThisThread);
  else await Promise.all(Array.from({ length: threads }, () => work(inWorker)));
}

function inBatches<T>(items: T[], sizeOf: (item: T) => number, limit: number): T[][] {
  const batches: T[][] = [];
  let size = Infinity;
  for (const item of items) {
    if (size >= limit) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)?.push(item);
    size += sizeOf(item);
  }
  return batches;
}
