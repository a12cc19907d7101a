// Reads graphify's graph.json. It is an extra, so one that cannot be used gives a warning and no error.
import { resolve } from "node:path";
import { z } from "zod";
import { messageOf } from "../../core/error.ts";
import { askGit } from "../../exec/git/git.ts";
import { exists, readText } from "../../exec/system/files.ts";
import type { Edge } from "./edges.ts";
import { memoize } from "../../core/memoize.ts";
import type { Definition } from "./outline.ts";
import { fileName } from "./paths.ts";
import { packOutline, SourceFile } from "./source_file.ts";

type Files = ReadonlyMap<string, SourceFile>;

export interface Graphify {
  warnings: string[];
  version?: string;
  mergeInto?(files: Files, edges: Edge[]): [Files, Edge[]];
}

const DEPENDENCY_RELATIONS = new Set(
  ("calls dynamic_import embeds extends implements imports imports_from includes indirect_call inherits " +
    "mixes_in re_exports references requires uses uses_component").split(" "),
);

function graphSchema() {
  const text = z.coerce.string().nullish();
  const place = { source_file: text, source_location: text };
  const link = z.object({
    source: text,
    target: text,
    _src: text,
    _tgt: text,
    relation: text,
    confidence: text,
    ...place,
  });
  return z.object({
    nodes: z.array(z.object({ id: text, label: text, ...place })),
    links: z.array(link).default([]),
    edges: z.array(link).default([]),
    built_at_commit: text,
    graphify_version: text,
    version: text,
  });
}

/** Reads the graph in `folder` under the first of `checkouts` that has one. */
export async function readGraphify(
  checkouts: string[],
  folder: string,
  listed: ReadonlyMap<string, unknown>,
  revision = "HEAD",
): Promise<Graphify | undefined> {
  const file = checkouts.map((each) => resolve(each, folder, "graph.json")).find(exists);
  if (file === undefined) return undefined;
  const unusable = (cause: string): Graphify => ({
    warnings: [`${file} is left out: ${cause}. Rebuild it with: graphify update .`],
  });
  let graph;
  try {
    graph = graphSchema().parse(JSON.parse(readText(file) ?? ""));
  } catch (error) {
    return unusable(error instanceof z.ZodError ? "it has no lists of nodes and links" : messageOf(error));
  }

  const locate = memoize((path: string) => findListed(path, listed));
  const nodes = new Map(graph.nodes.flatMap(({ id, label, source_file, source_location }) => {
    const path = locate(source_file ?? "");
    return path ? [[id, { path, label: label ?? id ?? "", line: lineOf(source_location) }]] : [];
  }));
  if (nodes.size === 0) return unusable("none of its nodes is in a file of this repository");

  const found = [...graph.links, ...graph.edges].flatMap((link): Edge[] => {
    const [from, to] = [nodes.get(link._src ?? link.source), nodes.get(link._tgt ?? link.target)];
    const relation = link.relation ?? "uses";
    if (!from || !to || from.path === to.path) return [];
    if (!DEPENDENCY_RELATIONS.has(relation) || link.confidence === "AMBIGUOUS") return [];
    const [line, names] = [lineOf(link.source_location), [nameOf(to.label)]];
    return [{
      from: from.path,
      to: to.path,
      line,
      names,
      graphify: relation,
      isReexport: false,
      isPassedOn: false,
    }];
  });

  const built = graph.built_at_commit;
  const current = built && await askGit(checkouts[0] ?? ".", ["rev-parse", "--verify", "-q", revision]);
  const stale =
    `${file} was built at another commit and may be out of date. Refresh it with: graphify update .`;
  return {
    version: graph.graphify_version ?? graph.version ?? "unknown",
    warnings: built && !current?.startsWith(built) ? [stale] : [],
    mergeInto: (files, edges) => [withNodes(files, [...nodes.values()]), withEdges(edges, found)],
  };
}

/** Older graphs hold absolute paths, perhaps from another machine. */
function findListed(written: string, listed: ReadonlyMap<string, unknown>): string | undefined {
  const path = written.replaceAll("\\", "/").replace(/^\.\//, "");
  if (!/^([a-z]:)?\//i.test(path)) return listed.has(path) ? path : undefined;
  return path.split("/").map((_, index, parts) => parts.slice(index).join("/")).find((tail) =>
    listed.has(tail)
  );
}

function withNodes(files: Files, nodes: { path: string; label: string; line: number }[]): Files {
  const merged = new Map(files);
  for (const [path, inFile] of Map.groupBy(nodes, ({ path }) => path)) {
    const file = files.get(path);
    const known = new Set([fileName(path), ...file?.definitions.map(({ name }) => name) ?? []]);
    const added = inFile.filter(({ label }) => !known.has(nameOf(label))).map((
      { label, line },
    ): Definition => (
      { name: nameOf(label), kind: "graphify", line, endLine: line, signature: label, calls: [] }
    ));
    const definitions = [...file?.definitions ?? [], ...added];
    const links = { lines: 0, imports: [], ...file?.links, definitionCount: definitions.length };
    merged.set(
      path,
      new SourceFile(path, file?.language ?? "plain", "", () => packOutline({ links, definitions })),
    );
  }
  return merged;
}

function withEdges(own: Edge[], found: Edge[]): Edge[] {
  const byEnds = new Map<string, Edge>();
  for (const edge of [...own, ...found]) {
    const ends = `${edge.from}\0${edge.to}`;
    if (!byEnds.has(ends)) byEnds.set(ends, edge);
  }
  return [...byEnds.values()];
}

/** graphify labels a function `send()` and a method `.send()`. */
function nameOf(label: string): string {
  return label.replace(/^\.|\(\)$/g, "");
}

function lineOf(location: string | null | undefined): number {
  return Number(/\d+/.exec(location ?? "")?.[0] ?? 1);
}
