// The code graph of a checkout or a commit. Opening it brings it up to date.
import type { Repository } from "../git/repository.ts";
import { OutlineCache } from "./cache.ts";
import { type Edge, linkFiles } from "./edges.ts";
import { type Budget, renderExcerpt } from "./excerpt.ts";
import { type Graphify, readGraphify } from "./graphify.ts";
import { type Impact, impactOf } from "./impact.ts";
import { Listing } from "./listing.ts";
import { describeFolders, rankForMap } from "./map.ts";
import { Network } from "./network.ts";
import { rankForQuery } from "./query.ts";
import { loadSources, type OnProgress, type SourceFile } from "./sources.ts";

export interface GraphOptions {
  /** The top of any worktree of the repository. Defaults to the user's. */
  dir?: string;
  /** A commit or tree to read instead of the working files. */
  tree?: string;
  /** Where graphify keeps graph.json, or false to leave it out. */
  graphifyDir?: string | false;
  /** Called only while there are files to parse. */
  onProgress?: OnProgress;
}

export async function openGraph(repository: Repository, options: GraphOptions = {}): Promise<Graph> {
  const { dir = repository.root, tree, graphifyDir = "graphify-out", onProgress } = options;
  const listing = await (tree === undefined ? Listing.ofCheckout(dir) : Listing.ofTree(dir, tree));
  using cache = new OutlineCache(repository.stateDir);
  const { files, parsed } = await loadSources(listing, cache, onProgress);
  // graphify's output is seldom committed, so a worktree borrows that of the user's checkout.
  const graphify = graphifyDir === false
    ? undefined
    : await readGraphify([dir, repository.root], graphifyDir, listing.files, tree);
  return new Graph(listing, files, parsed, graphify);
}

export class Graph extends Network {
  /** The source files that are left out, each with its reason in `links.skipped`. */
  readonly skipped: SourceFile[];
  /** Undefined if no graphify graph was merged, and "unknown" if it states no version. */
  readonly graphifyVersion: string | undefined;
  readonly warnings: string[];

  /** `parsed` counts the contents that were new to the cache. */
  constructor(readonly listing: Listing, all: SourceFile[], readonly parsed: number, graphify?: Graphify) {
    const sources = new Map<string, SourceFile>();
    const manifests = new Map<string, string>();
    for (const file of all) {
      if (file.language === "manifest") manifests.set(file.path, file.links.text ?? "");
      else if (!file.links.skipped) sources.set(file.path, file);
    }
    const edges: Edge[] = linkFiles({ has: (path) => listing.files.has(path), sources, manifests });
    super(...graphify?.mergeInto?.(sources, edges) ?? [sources, edges]);
    this.skipped = all.filter(({ links }) => links.skipped);
    this.graphifyVersion = graphify?.version;
    this.warnings = graphify?.warnings ?? [];
  }

  /** The definitions that best match the words. */
  query(words: string, budget: Budget): string {
    return renderExcerpt(this, rankForQuery(this, words), budget, { withNeighbours: true });
  }

  /** The definitions that the rest of the code leans on most. */
  map(budget: Budget): string {
    return renderExcerpt(this, rankForMap(this), budget, { heading: describeFolders(this) });
  }

  /** What depends on these files, folders or globs, up to `depth` imports away. */
  impact(paths: readonly string[], depth = 1): Impact {
    return impactOf(this, [...this.listing.files.keys()], paths, depth);
  }
}
