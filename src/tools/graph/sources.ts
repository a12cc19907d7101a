// Gives every source file of a listing its outline, parsing only the contents that the cache has not seen.
import { HarnessError } from "../../core/error.ts";
import type { Cache, CachedOutline } from "./cache.ts";
import { type Language, languageOf } from "./language.ts";
import type { Listing } from "./listing.ts";
import { unreadConfigs } from "./resolve/tsconfig.ts";
import { SourceFile } from "./source_file.ts";

export type OnProgress = (done: number, total: number) => void;

export interface Sources {
  /** Every path of the listing, sorted. */
  paths: string[];
  /** The sources in path order, skipped ones included, and the manifests. */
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

  const fileAt = (path: string, language: Language): SourceFile =>
    new SourceFile(path, language, `${listing.files.get(path)} ${language}`, fetch);
  const paths = [...listing.files.keys()].sort();
  const files: SourceFile[] = [];
  const keys = (): string[] => files.map(({ key }) => key);
  let parsed = 0;

  async function add(more: SourceFile[], onProgress?: OnProgress): Promise<void> {
    for (const file of more) files.push(file);
    const missing = new Map(
      cache.missing(more.map(({ key }) => key)).flatMap((index) => more[index] ?? []).map((
        it,
      ) => [it.key, it]),
    );
    if (missing.size === 0) return;
    cache.prune(keys());
    let done = 0;
    onProgress?.(done, missing.size);
    const { outlineFiles } = await import("./parse/pool.ts");
    await outlineFiles(listing, [...missing.values()], (rows) => {
      cache.addOutlines(rows);
      for (const [key, outline] of rows) fetched.set(key, outline);
      onProgress?.(done += rows.length, missing.size);
    });
    parsed += missing.size;
  }

  await add(
    paths.flatMap((path) => {
      const language = languageOf(path);
      return language ? fileAt(path, language) : [];
    }),
    onProgress,
  );
  // What a tsconfig extends is known to be a manifest only once that tsconfig has been read.
  while (true) {
    const manifests = manifestTexts(files);
    const unread = unreadConfigs({ has: (path) => listing.files.has(path), sources: new Map(), manifests });
    if (unread.length === 0) break;
    await add(unread.map((path) => fileAt(path, "manifest")));
  }
  const fetchAll = (): void =>
    cache.outlines(keys().filter((key) => !fetched.has(key))).forEach((outline, key) =>
      fetched.set(key, outline)
    );
  return { paths, files, parsed, fetchAll };
}

export function manifestTexts(files: SourceFile[]): Map<string, string> {
  return new Map(
    files.filter(({ language }) => language === "manifest").map((
      { path, links },
    ) => [path, links.text ?? ""]),
  );
}
