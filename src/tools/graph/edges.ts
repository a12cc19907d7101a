// Turns each file's imports into edges, and follows re-exports to the files that define what is imported.
import { memoize } from "../../core/memoize.ts";
import type { Dependency, Project, Resolver } from "./resolve/project.ts";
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

export class Linker {
  /** The files whose definitions have been looked at to follow an `export *`. */
  readonly consulted = new Set<string>();
  readonly #sources: Project["sources"];
  readonly #resolve: Resolver;

  constructor(project: Project) {
    this.#sources = project.sources;
    this.#resolve = createResolver(project);
  }

  /** The edges that start at one file. */
  link(from: string): Edge[] {
    const edges = new Map<string, Edge>();
    const add = (edge: Edge): void => {
      const known = edges.get(edge.to);
      if (known) merge(known, edge);
      else if (edge.to !== from) edges.set(edge.to, edge);
    };
    for (const { to, line, names = [], offers } of this.#dependenciesOf(from)) {
      const isReexport = offers !== undefined;
      const origins = this.#originsOf(to);
      const isPassedOn = names.length > 0 && names.every((name) => origins?.has(name));
      add({ from, to, line, names, isReexport, isPassedOn });
      if (!origins) continue;
      for (const name of names) {
        let via = [to];
        for (let at = origins.get(name); at && !via.includes(at.path);) {
          const next = this.#originsOf(at.path)?.get(at.name);
          add({ from, to: at.path, line, names: [at.name], via, isReexport, isPassedOn: next !== undefined });
          via = [...via, at.path];
          at = next;
        }
      }
    }
    return [...edges.values()];
  }

  #dependenciesOf(path: string): Dependency[] {
    const file = this.#sources.get(path);
    return file ? this.#resolve(file) : [];
  }

  readonly #reexportsOf = memoize((path: string): Dependency[] => {
    const hasAny = this.#sources.get(path)?.links.imports.some(({ offers }) => offers);
    return hasAny ? this.#dependenciesOf(path).filter(({ offers }) => offers) : [];
  });

  #definedIn(path: string): string[] {
    this.consulted.add(path);
    return this.#sources.get(path)?.definitions.filter(({ owner }) => !owner).map(({ name }) => name) ?? [];
  }

  /** The next step towards each name that a file offers without defining it. */
  readonly #originsOf = memoize((path: string): Map<string, Origin> | undefined => {
    const reexports = this.#reexportsOf(path);
    if (reexports.length === 0) return undefined;
    const origins = new Map<string, Origin>();
    const visited = new Set([path]);
    const addAll = (file: string, through: string): void => {
      if (visited.has(file)) return;
      visited.add(file);
      const inner = this.#reexportsOf(file);
      for (const name of [...this.#definedIn(file), ...inner.flatMap(({ offers = [] }) => offers)]) {
        if (name !== "*" && !origins.has(name)) origins.set(name, { path: through, name });
      }
      for (const { to, offers } of inner) if (offers?.[0] === "*") addAll(to, through);
    };
    for (const { to, offers } of reexports) if (offers?.[0] === "*") addAll(to, to);
    // A file's own names hide those of a star.
    if (visited.size > 1) this.#definedIn(path).forEach((name) => origins.delete(name));
    for (const { to, names = [], offers = [] } of reexports) {
      if (offers[0] !== "*") {
        offers.forEach((offer, index) => origins.set(offer, { path: to, name: names[index] ?? offer }));
      }
    }
    return origins;
  });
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
