// Brings the edges up to date. Linking a whole repository leaves a checkpoint; while the same paths exist
// and edits change nothing that other files resolve against, only the edited files are linked again.
import type { Cache } from "./cache.ts";
import { type Edge, Linker } from "./edges.ts";
import { sha1 } from "./listing.ts";
import type { Links } from "./outline.ts";
import type { Project } from "./resolve/project.ts";
import { SourceFile } from "./source_file.ts";
import { manifestTexts, type Sources } from "./sources.ts";

export interface Totals {
  files: number;
  symbols: number;
  edges: number;
  skipped: { path: string; reason: Links["skipped"] }[];
}

export interface Linked {
  totals: Totals;
  edges(): Edge[];
}

/** All of a checkpoint but its edges. The lists run in the order of the source files. */
interface Head {
  totals: Totals;
  keys: string[];
  edgeCounts: number[];
  /** The files whose definitions decided where another's import leads. */
  consulted: string[];
}

/** Past this, a new checkpoint is cheaper than linking the same files at every query. */
const MAX_EDITED = 200;

export async function refreshEdges(sources: Sources, cache: Cache, has: Project["has"]): Promise<Linked> {
  const manifests = sources.files.filter(({ language }) => language === "manifest");
  const files = sources.files.filter(({ language }) => language !== "manifest");
  const linker = new Linker({
    has,
    sources: new Map(files.map((file) => [file.path, file])),
    manifests: manifestTexts(manifests),
  });
  const layout = await sha1(
    new TextEncoder().encode([...sources.paths, ...manifests.map(({ key }) => key)].join("\0")),
  );
  for (const [head, edges] of cache.checkpoints(layout)) {
    const resumed = resume(JSON.parse(head), edges, files, linker, cache);
    if (resumed) return resumed;
  }

  sources.fetchAll();
  const edgeLists = files.map((file) => linker.link(file.path));
  const edges = edgeLists.flat();
  const skipped = files.filter(({ links }) => links.skipped).map(({ path, links }) => ({
    path,
    reason: links.skipped,
  }));
  const symbols = files.reduce((sum, { links }) => sum + links.definitionCount, 0);
  const head: Head = {
    totals: { files: files.length - skipped.length, symbols, edges: edges.length, skipped },
    keys: files.map(({ key }) => key),
    edgeCounts: edgeLists.map(({ length }) => length),
    consulted: [...linker.consulted],
  };
  cache.addCheckpoint(layout, JSON.stringify(head), JSON.stringify(edges));
  return { totals: head.totals, edges: () => edges };
}

function resume(
  head: Head,
  saved: string,
  files: SourceFile[],
  linker: Linker,
  cache: Cache,
): Linked | undefined {
  const edited = files.flatMap((file, index) => file.key === head.keys[index] ? [] : { file, index });
  if (edited.length > MAX_EDITED) return undefined;
  const oldOutlines = cache.outlines(edited.map(({ index }) => head.keys[index] ?? ""));
  const consulted = new Set(head.consulted);
  const { totals } = head;
  for (const { file, index } of edited) {
    const outline = oldOutlines.get(head.keys[index] ?? "");
    const old = outline && new SourceFile(file.path, file.language, "", () => outline);
    if (!old || surfaceOf(old, consulted) !== surfaceOf(file, consulted)) return undefined;
    totals.symbols += file.links.definitionCount - old.links.definitionCount;
  }
  const relinked = new Map(edited.map(({ file, index }) => [index, linker.link(file.path)]));
  for (const [index, { length }] of relinked) totals.edges += length - (head.edgeCounts[index] ?? 0);
  const edges = (): Edge[] => {
    const old: Edge[] = JSON.parse(saved);
    let end = 0;
    return head.edgeCounts.flatMap((count, index) => {
      end += count;
      return relinked.get(index) ?? old.slice(end - count, end);
    });
  };
  return { totals, edges };
}

/** All that the edges of other files can depend on. Go and Java resolve by name throughout. */
function surfaceOf(file: SourceFile, consulted: Set<string>): string {
  const { skipped, package: packageName, imports } = file.links;
  const showsNames = packageName !== undefined || file.language === "java" || consulted.has(file.path);
  return JSON.stringify([
    skipped,
    packageName,
    imports.filter(({ offers, declares }) => offers ?? declares).map((each) => ({ ...each, line: 0 })),
    [...new Set(imports.flatMap(({ scope }) => scope?.join("::") ?? []))],
    showsNames && file.definitions.map(({ owner, name }) => [owner, name]),
  ]);
}
