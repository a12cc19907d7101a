// Prints as much of a ranking as a token budget holds.
import { compareText, countTokens, formatNumber } from "../../core/text.ts";
import type { Network } from "./network.ts";
import { type Definition, qualifiedName } from "./outline.ts";
import { isTest } from "./paths.ts";

export interface Budget {
  /** The most tokens that the output may take, its last newline included. */
  budget: number;
  json?: boolean;
}

/** A definition, or a file that has none to show. */
export interface Ranked {
  path: string;
  definition?: Definition;
  score: number;
}

export const DEFAULT_BUDGET = 2000;
const NEIGHBOURS_SHOWN = 4;

export function byScore(a: Ranked, b: Ranked): number {
  return b.score - a.score || compareText(a.path, b.path) ||
    (a.definition?.line ?? 0) - (b.definition?.line ?? 0);
}

/** Renders as many of the first items as fit. If even none is too much, JSON stays JSON and text is empty. */
export function fit<Item>(
  items: readonly Item[],
  { budget, json }: Budget,
  render: (shown: Item[], omitted: number) => string,
): string {
  const first = (count: number): string => render(items.slice(0, count), items.length - count);
  const fits = (count: number): boolean => countTokens(`${first(count)}\n`) <= budget;
  // No item takes less than a token.
  let [low, high] = [0, Math.min(items.length, budget)];
  if (fits(high)) return first(high);
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (fits(middle)) low = middle;
    else high = middle;
  }
  return json || fits(low) ? first(low) : "";
}

export function omissionNote(omitted: number): string[] {
  return omitted > 0 ? [`… ${formatNumber(omitted)} more; raise --budget`] : [];
}

/** Groups the best definitions by file: the files by rank, their definitions by line. */
export function renderExcerpt(
  network: Network,
  ranked: readonly Ranked[],
  budget: Budget,
  { heading, withNeighbours }: { heading?: string; withNeighbours?: boolean },
): string {
  return fit(ranked, budget, (shown, omitted) => {
    const files = [...Map.groupBy(shown, ({ path }) => path)].map(([path, entries]) => ({
      path,
      symbols: entries.flatMap(({ definition }) => definition ?? []).sort((a, b) => a.line - b.line)
        .map((it) => ({ name: qualifiedName(it), kind: it.kind, line: it.line, signature: it.signature })),
      ...withNeighbours && neighboursOf(network, path, entries),
    }));
    if (budget.json) return JSON.stringify({ files, omitted });
    const lines = files.flatMap(({ path, symbols, uses, used_by }) => [
      path,
      ...symbols.map(({ name, kind, line, signature }) =>
        `  ${line}: ${signature}${
          kind === "method" && name.includes(".") ? ` (in ${name.split(".")[0]})` : ""
        }`
      ),
      ...describeNeighbours("uses", uses),
      ...describeNeighbours("used by", used_by),
    ]);
    // Where room is short, one definition says more than the heading does.
    const top = heading && countTokens(heading) * 4 <= budget.budget ? [heading] : [];
    return [...top, ...lines, ...omissionNote(omitted)].join("\n");
  });
}

interface Neighbours {
  paths: string[];
  omitted: number;
}

function neighboursOf(
  network: Network,
  path: string,
  shown: Ranked[],
): Record<"uses" | "used_by", Neighbours> {
  const names = new Set(shown.flatMap(({ definition }) => definition?.owner ?? definition?.name ?? []));
  const calls = new Set(shown.flatMap(({ definition }) => definition?.calls ?? []));
  const pick = (end: "from" | "to", edges: Network["edges"], wanted: Set<string>): Neighbours => {
    const ranked = edges.filter(({ isPassedOn }) => !isPassedOn).map((edge) => ({
      path: edge[end],
      score: 2 * Number(edge.names.some((name) => wanted.has(name))) - Number(isTest(edge[end])),
    })).sort(byScore);
    const paths = ranked.slice(0, NEIGHBOURS_SHOWN).map((each) => each.path);
    return { paths, omitted: ranked.length - paths.length };
  };
  return {
    uses: pick("to", network.edgesFrom(path), calls),
    used_by: pick("from", network.edgesTo(path), names),
  };
}

function describeNeighbours(label: string, neighbours: Neighbours | undefined): string[] {
  if (!neighbours?.paths.length) return [];
  const { paths, omitted } = neighbours;
  return [`  ${label}: ${paths.join(", ")}${omitted > 0 ? ` and ${formatNumber(omitted)} more` : ""}`];
}
