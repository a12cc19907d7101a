// Gives every source file of a listing its outline, parsing only the contents that the cache has not seen.
import { HarnessError } from "../core/error.ts";
import type { Cache, CachedOutline } from "./cache.ts";
import { languageOf } from "./language.ts";
import type { Listing } from "./listing.ts";
import { SourceFile } from "./source_file.ts";

export type OnProgress = (done: number, total: number) => void;

export interface Sources {
  /** Every path of the listing, sorted. */
  paths: string[];
  /** In path order, manifests and skipped files included. */
  files: SourceFile[];
  /** How many contents had to be read. */
  parsed: number;
  /** Fetches every outline in one go, after which the files need the cache no more. */
  fetchAll(): void;
}

export async function loadSources(listing: Listing, cache: Cache, onProgress?: OnProgress): Promise<Sources> {
  const fetched = new Map<string, CachedOutline>();
  const fetch = (key: string): CachedOutline => {
    const outline = fetched.get(key) ?? cache.outlines([key]).get(key);
    if (outline) return outline;
    throw new HarnessError("operational", "Another process has pruned the code index", {
      hint: "Run the command again",
    });
  };

  const paths = [...listing.files.keys()].sort();
  const files: SourceFile[] = [];
  for (const path of paths) {
    const language = languageOf(path);
    if (language) files.push(new SourceFile(path, language, `${listing.files.get(path)} ${language}`, fetch));
  }
  const keys = files.map(({ key }) => key);
  const missing = new Map(
    cache.missing(keys).flatMap((index) => files[index] ?? []).map((it) => [it.key, it]),
  );
  if (missing.size > 0) {
    cache.prune(keys);
    let done = 0;
    onProgress?.(done, missing.size);
    const { outlineFiles } = await import("./parse/pool.ts");
    await outlineFiles(listing, [...missing.values()], (rows) => {
      cache.addOutlines(rows);
      for (const [key, outline] of rows) fetched.set(key, outline);
      onProgress?.(done += rows.length, missing.size);
    });
  }
  const fetchAll = (): void =>
    cache.outlines(keys.filter((key) => !fetched.has(key))).forEach((outline, key) =>
      fetched.set(key, outline)
    );
  return { paths, files, parsed: missing.size, fetchAll };
}
