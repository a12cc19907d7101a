// Ranks definitions for an overview: files by PageRank, and within a file by how often each is imported.
import { compareText, formatNumber, plural } from "../../core/text.ts";
import { byScore, type Ranked } from "./excerpt.ts";
import type { Network } from "./network.ts";
import type { Definition } from "./outline.ts";
import { isTest } from "./paths.ts";

const DAMPING = 0.85;
const ROUNDS = 20;
const TEST_WEIGHT = 0.1;
const FOLDERS_SHOWN = 10;

export function rankForMap(network: Network): Ranked[] {
  const ranks = pageRank(network);
  return [...network.files.values()].flatMap(({ path, definitions }, index): Ranked[] => {
    // The root flattens the ranks, so that a few hubs do not fill the map.
    const rank = Math.sqrt(ranks[index] ?? 0) * (isTest(path) ? TEST_WEIGHT : 1);
    if (definitions.length === 0) return [{ path, score: rank / 4 }];
    const imports = Map.groupBy(network.edgesTo(path).flatMap(({ names }) => names), (name) => name);
    const weightOf = ({ name, owner, kind }: Definition): number =>
      owner ? 0 : 2 * (imports.get(name)?.length ?? 0) + (kind === "variable" ? 0 : 1);
    return definitions.toSorted((a, b) => weightOf(b) - weightOf(a))
      .map((definition, place) => ({
        path,
        definition,
        score: rank / (place + 1) / (weightOf(definition) ? 1 : 2),
      }));
  }).sort(byScore);
}

/** One line on where the code is. */
export function describeFolders({ files }: Network): string {
  const topOf = (path: string): string => `${path.split("/").slice(0, -1).slice(0, 2).join("/") || "."}/`;
  const folders = [...Map.groupBy(files.keys(), topOf)]
    .sort(([a, inA], [b, inB]) => inB.length - inA.length || compareText(a, b))
    .map(([folder, paths]) => `${folder} ${formatNumber(paths.length)}`);
  const shown = [...folders.slice(0, FOLDERS_SHOWN), ...folders.length > FOLDERS_SHOWN ? ["…"] : []];
  return plural(files.size, "source file") + (shown.length > 0 ? `: ${shown.join(", ")}` : "");
}

/** In the order of `network.files`. */
function pageRank(network: Network): Float64Array {
  const indexes = new Map([...network.files.keys()].map((path, index) => [path, index]));
  const targets = [...indexes.keys()].map((path) =>
    network.edgesFrom(path).flatMap(({ to, isPassedOn }) => isPassedOn ? [] : indexes.get(to) ?? [])
  );
  let ranks = new Float64Array(indexes.size).fill(1);
  for (let round = 0; round < ROUNDS; round++) {
    const next = new Float64Array(indexes.size).fill(1 - DAMPING);
    targets.forEach((own, from) => {
      for (const to of own) next[to] = (next[to] ?? 0) + DAMPING * (ranks[from] ?? 0) / own.length;
    });
    ranks = next;
  }
  return ranks;
}
