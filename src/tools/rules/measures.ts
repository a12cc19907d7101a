// The numbers that limits and the scorecard are about.
import type { Network } from "../graph/network.ts";
import { type Definition, qualifiedName } from "../graph/outline.ts";
import type { SourceFile } from "../graph/source_file.ts";
import type { Limit } from "./rules_file.ts";

export interface Measure {
  symbol?: string;
  line: number;
  value: number;
}

export function measure(
  network: Network,
  file: SourceFile,
  { metric, scope }: Pick<Limit, "metric" | "scope">,
): Measure[] {
  if (scope === "file") return [{ line: 1, value: measureFile(network, file, metric) }];
  const callers = metric === "fan_in" || metric === "complexity" ? countCallers(network, file) : undefined;
  return file.definitions.map((definition) => ({
    symbol: qualifiedName(definition),
    line: definition.line,
    value: measureSymbol(definition, metric, callers?.get(definition.name) ?? 0),
  }));
}

export function measureFile(network: Network, file: SourceFile, metric: Limit["metric"]): number {
  switch (metric) {
    case "lines":
      return file.links.lines;
    case "file_symbols":
      return file.links.definitionCount;
    case "fan_in":
      return network.edgesTo(file.path).filter(({ via }) => !via).length;
    case "fan_out":
      return network.edgesFrom(file.path).filter(({ via }) => !via).length;
    case "complexity":
      return measure(network, file, { metric, scope: "symbol" }).reduce((sum, { value }) => sum + value, 0);
  }
}

function measureSymbol(
  { line, endLine, calls }: Definition,
  metric: Limit["metric"],
  callers: number,
): number {
  if (metric === "lines") return endLine - line + 1;
  if (metric === "fan_out") return calls.length;
  return metric === "fan_in" ? callers : 2 * calls.length + callers;
}

/** How many definitions call each name, in the file and in those that depend on it. */
function countCallers(network: Network, file: SourceFile): Map<string, number> {
  const counts = new Map<string, number>();
  for (const path of [file.path, ...network.edgesTo(file.path).map(({ from }) => from)]) {
    for (const { calls } of network.files.get(path)?.definitions ?? []) {
      for (const name of calls) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  return counts;
}
