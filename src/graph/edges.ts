// Turns each file's imports into edges, and follows re-exports to the files that define what is imported.
import { memoize } from "./memoize.ts";
import type { Dependency, Project } from "./resolve/project.ts";
import { createResolver } from "./resolve/resolver.ts";

/** `from` depends on `to`. There is one edge for each such pair. */
export interface Edge {
  from: string;
  to: string;
  line: number;
  /** What is taken from `to`; `*` stands for all of it. */
  names: string[];
  /** For a file that is not imported itself: the files that re-export it, from the imported one on. */
  via?: string[];
  /** For an edge that only graphify knows: its relation, such as `calls`. */
  graphify?: string;
  /** `from` offers to others all that it takes here. */
  isReexport: boolean;
  /** `to` only passes these names on, and further edges lead to where they come from. */
  isPassedOn: boolean;
}

interface Origin {
  path: string;
  name: string;
}

export function linkFiles(project: Project): Edge[] {
  const resolve = createResolver(project);
  const dependencies = new Map<string, Dependency[]>();
  for (const [path, file] of project.sources) dependencies.set(path, resolve(file));
  const reexportsOf = memoize((path: string) => reexportTable(path, project, dependencies));

  const edges: Edge[] = [];
  for (const [from, imported] of dependencies) {
    const own = new Map<string, Edge>();
    const add = (edge: Edge): void => {
      const known = own.get(edge.to);
      if (known) merge(known, edge);
      else if (edge.to !== from) own.set(edge.to, edge);
    };
    for (const { to, line, names = [], offers } of imported) {
      const isReexport = offers !== undefined;
      const reexports = reexportsOf(to);
      const isPassedOn = reexports !== undefined && names.length > 0 &&
        names.every((it) => reexports.has(it));
      add({ from, to, line, names, isReexport, isPassedOn });
      if (!reexports) continue;
      for (const name of names) {
        let via = [to];
        for (let at = reexports.get(name); at && !via.includes(at.path);) {
          const next = reexportsOf(at.path)?.get(at.name);
          add({ from, to: at.path, line, names: [at.name], via, isReexport, isPassedOn: next !== undefined });
          via = [...via, at.path];
          at = next;
        }
      }
    }
    for (const edge of own.values()) edges.push(edge);
  }
  return edges;
}

function merge(known: Edge, other: Edge): void {
  known.names = [...new Set([...known.names, ...other.names])];
  known.isReexport &&= other.isReexport;
  known.isPassedOn &&= other.isPassedOn;
  if (known.via && !other.via) {
    delete known.via;
    known.line = other.line;
  }
}

/** The next step towards each name that a file offers without defining it. */
function reexportTable(
  path: string,
  { sources }: Project,
  dependencies: ReadonlyMap<string, Dependency[]>,
): Map<string, Origin> | undefined {
  const reexportsIn = (file: string): Dependency[] =>
    dependencies.get(file)?.filter(({ offers }) => offers !== undefined) ?? [];
  const reexports = reexportsIn(path);
  if (reexports.length === 0) return undefined;

  const definedIn = (file: string): string[] =>
    sources.get(file)?.definitions.filter(({ owner }) => !owner).map(({ name }) => name) ?? [];
  const table = new Map<string, Origin>();
  const visited = new Set([path]);
  const addAll = (file: string, through: string): void => {
    if (visited.has(file)) return;
    visited.add(file);
    const inner = reexportsIn(file);
    for (const name of [...definedIn(file), ...inner.flatMap(({ offers = [] }) => offers)]) {
      if (name !== "*" && !table.has(name)) table.set(name, { path: through, name });
    }
    for (const { to, offers } of inner) if (offers?.[0] === "*") addAll(to, through);
  };
  for (const { to, names = [], offers = [] } of reexports) {
    if (offers[0] === "*") addAll(to, to);
    else offers.forEach((offer, index) => table.set(offer, { path: to, name: names[index] ?? offer }));
  }
  for (const name of definedIn(path)) table.delete(name);
  return table;
}
