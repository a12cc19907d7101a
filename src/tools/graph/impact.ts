// What a change to some files can affect, and through which import.
import { covers } from "../../core/footprint.ts";
import { compareText, plural } from "../../core/text.ts";
import type { Edge } from "./edges.ts";
import { type Budget, fit, omissionNote } from "./excerpt.ts";
import type { Network } from "./network.ts";
import { isTest } from "./paths.ts";

export interface Dependent extends Pick<Edge, "line" | "names" | "via" | "graphify"> {
  path: string;
  depth: number;
  /** The changed file, or the nearer dependent, that it depends on. */
  through: string;
}

export interface Impact {
  /** The files that the given paths name. */
  changed: string[];
  /** The given paths that name no file. */
  unknown: string[];
  /** Nearest first, and tests last among equals. */
  dependents: Dependent[];
}

const NAMES_SHOWN = 5;

export function impactOf(
  network: Network,
  listed: string[],
  paths: readonly string[],
  depth: number,
): Impact {
  const exact = new Set(listed);
  const named = paths.map((entry) => exact.has(entry) ? [entry] : listed.filter((it) => covers([entry], it)));
  const changed = [...new Set(named.flat())].sort(compareText);
  const found = new Map<string, Dependent>();
  // Every file that has been reached, and whether it only passes on what has changed.
  const isRelay = new Map(changed.map((path) => [path, false]));
  let frontier = [...isRelay];
  for (let distance = 1; distance <= depth && frontier.length > 0; distance++) {
    const next = new Map<string, boolean>();
    for (const [through, relays] of frontier) {
      for (
        const { from: path, line, names, via, graphify, isReexport, isPassedOn } of network.edgesTo(through)
      ) {
        // Those who take the changed names from an index file have edges of their own. The rest are safe.
        if (relays && isPassedOn) continue;
        const onlyRelays = isReexport && network.files.get(path)?.links.definitionCount === 0;
        const before = isRelay.get(path);
        if (before === undefined) {
          found.set(path, { path, depth: distance, through, line, names, via, graphify });
        } else if (!before || onlyRelays) continue;
        isRelay.set(path, onlyRelays);
        next.set(path, onlyRelays);
      }
    }
    frontier = [...next].sort(([a], [b]) => compareText(a, b));
  }
  const unknown = paths.filter((_, index) => named[index]?.length === 0);
  return { changed, unknown, dependents: [...found.values()].sort(byNearness) };
}

export function byNearness(a: Dependent, b: Dependent): number {
  return a.depth - b.depth || Number(isTest(a.path)) - Number(isTest(b.path)) || compareText(a.path, b.path);
}

export function renderImpact({ changed, unknown, dependents }: Impact, budget: Budget): string {
  const subject = changed.length === 1 ? changed[0] : plural(changed.length, "file");
  return fit(dependents, budget, (shown, omitted) => {
    if (budget.json) return JSON.stringify({ changed, unknown, dependents: shown, omitted });
    const levels = [...Map.groupBy(shown, ({ depth }) => depth)]
      .flatMap(([depth, level]) => [`Depth ${depth}:`, ...level.map(describe)]);
    return [`${plural(dependents.length, "dependent")} of ${subject}`, ...levels, ...omissionNote(omitted)]
      .join("\n");
  });
}

function describe({ path, line, through, names, via, graphify }: Dependent): string {
  const shown = [...names.slice(0, NAMES_SHOWN), ...names.length > NAMES_SHOWN ? ["…"] : []];
  const what = names.length === 0 || names.includes("*") ? through : `${shown.join(", ")} from ${through}`;
  return `  ${path}:${line} uses ${what}${via ? ` via ${via[0]}` : ""}${graphify ? " (graphify)" : ""}`;
}
