// The code graph of a checkout or a commit. Opening it brings it up to date.
import type { Repository } from "../../exec/git/repository.ts";
import { withCache } from "./cache.ts";
import type { Edge } from "./edges.ts";
import { type Budget, renderExcerpt } from "./excerpt.ts";
import { type Graphify, readGraphify } from "./graphify.ts";
import { type Impact, impactOf } from "./impact.ts";
import { Listing } from "./listing.ts";
import { describeFolders, rankForMap } from "./map.ts";
import { Network } from "./network.ts";
import { rankForQuery } from "./query.ts";
import { type Linked, refreshEdges, type Totals } from "./refresh.ts";
import { loadSources, type OnProgress, type Sources } from "./sources.ts";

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

export type Summary = Totals & { parsed: number } & Pick<Graph, "graphifyVersion" | "warnings">;

/** Refreshes the index and loads none of it. `parsed` counts the contents that were new to it. */
export async function indexGraph(repository: Repository, options: GraphOptions = {}): Promise<Summary> {
  const { totals, parsed, graphify } = await refresh(
    repository,
    options,
    ({ parsed }, { totals }) => ({ parsed, totals }),
  );
  return { ...totals, parsed, graphifyVersion: graphify?.version, warnings: graphify?.warnings ?? [] };
}

export async function openGraph(repository: Repository, options: GraphOptions = {}): Promise<Graph> {
  const { listing, files, edges, graphify } = await refresh(repository, options, (sources, linked) => {
    sources.fetchAll();
    const files = sources.files.filter(({ language, links }) => language !== "manifest" && !links.skipped);
    return { files: new Map(files.map((file) => [file.path, file])), edges: linked.edges() };
  });
  return new Graph(listing, files, edges, graphify);
}

/** `take` runs while the cache is open. */
async function refresh<Taken>(
  repository: Repository,
  { dir = repository.root, tree, graphifyDir = "graphify-out", onProgress }: GraphOptions,
  take: (sources: Sources, linked: Linked) => Taken,
): Promise<Taken & { listing: Listing; graphify?: Graphify }> {
  const listing = await (tree === undefined ? Listing.ofCheckout(dir) : Listing.ofTree(dir, tree));
  const taken = await withCache(repository.stateDir, async (cache) => {
    const sources = await loadSources(listing, cache, onProgress);
    return take(sources, await refreshEdges(sources, cache, (path) => listing.files.has(path)));
  });
  if (graphifyDir === false) return { ...taken, listing };
  // graphify's output is seldom committed, so a worktree borrows that of the user's checkout.
  return {
    ...taken,
    listing,
    graphify: await readGraphify([dir, repository.root], graphifyDir, listing.files, tree),
  };
}

export class Graph extends Network {
  /** Undefined if no graphify graph was merged, and "unknown" if it states no version. */
  readonly graphifyVersion: string | undefined;
  readonly warnings: string[];

  constructor(readonly listing: Listing, files: Network["files"], edges: Edge[], graphify?: Graphify) {
    super(...graphify?.mergeInto?.(files, edges) ?? [files, edges]);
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
