// Finds every place where one graph breaks the rules.
import { covers } from "../../core/footprint.ts";
import { compareText, formatNumber } from "../../core/text.ts";
import type { Edge } from "../graph/edges.ts";
import { memoize } from "../../core/memoize.ts";
import type { Network } from "../graph/network.ts";
import { measure } from "./measures.ts";
import { invalidRules, type Limit, type Rules } from "./rules_file.ts";

export interface Violation {
  rule: "forbidden" | "allowed_dependents" | "no_new_dependents" | "limit";
  /** Which rule of that kind it is, counted from 0. */
  index: number;
  file: string;
  line: number;
  /** The file that is depended on. */
  target?: string;
  /** The definition that is over a limit. */
  symbol?: string;
  message: string;
  reason?: string;
}

type Finding = Omit<Violation, "rule" | "index" | "reason">;

/** Every dependent of a frozen path is listed; only a comparison can tell which are new. */
export function findViolations(rules: Rules, network: Network): Violation[] {
  const layerOf = memoize((path: string) => layersOf(rules, path)[0]);
  // Where a layer re-exports another's names, that layer answers for it, and not those who use the layer.
  const layered = network.edges.filter(({ via = [] }) => via.every((path) => layerOf(path) === undefined));
  const between = (isBroken: (from: string, to?: string) => boolean, describe: (from: string) => string) =>
    layered.flatMap((edge) => {
      const from = layerOf(edge.from);
      return from !== undefined && isBroken(from, layerOf(edge.to)) ? [atEdge(edge, describe(from))] : [];
    });
  const each = <Kind extends Violation["rule"]>(rule: Kind, find: (one: Rules[Kind][number]) => Finding[]) =>
    rules[rule].flatMap((one, index) =>
      find(one).map((found) => ({ rule, index, ...found, reason: one.reason }))
    );

  return [
    ...each(
      "forbidden",
      ({ from, to }) => between((a, b) => a === from && b === to, () => `${from} must not depend on ${to}`),
    ),
    ...each("allowed_dependents", ({ layer, only }) =>
      between(
        (a, b) => b === layer && a !== layer && !only.includes(a),
        (from) => `${from} is not among the allowed dependents of ${layer} (${only.join(", ") || "none"})`,
      )),
    ...each("no_new_dependents", ({ paths }) => {
      const isFrozen = memoize((path: string) => covers(paths, path));
      return network.edges.filter(({ from, to, via }) =>
        isFrozen(to) && !isFrozen(from) && !via?.some(isFrozen)
      )
        .map((edge) => atEdge(edge, "a frozen path must gain no dependents"));
    }),
    ...each("limit", (limit) => overLimit(limit, network)),
  ].sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

/** Throws if layers overlap, and warns of the globs that protect nothing. */
export function reviewGlobs(rules: Rules, sources: Iterable<string>, listed: string[]): string[] {
  for (const path of sources) {
    const [first, second] = layersOf(rules, path);
    if (second) {
      throw invalidRules(rules.file, `Layers must not overlap, but ${path} is in ${first} and ${second}`);
    }
  }
  return [...Object.values(rules.layers), ...rules.no_new_dependents.map(({ paths }) => paths)].flat()
    .filter((glob) => !listed.some((path) => covers([glob], path)))
    .map((glob) => `${rules.file}: ${glob} matches no file`);
}

export function describeViolation({ file, line, rule, message, reason }: Violation): string {
  return `${file}:${line}: ${rule}: ${message}${reason ? `. ${reason}` : ""}`;
}

function layersOf({ layers }: Rules, path: string): string[] {
  return Object.entries(layers).filter(([, globs]) => covers(globs, path)).map(([name]) => name);
}

function atEdge({ from, to, line, via }: Edge, rule: string): Finding {
  return { file: from, line, target: to, message: `uses ${to}${via ? ` via ${via[0]}` : ""}, but ${rule}` };
}

function overLimit(limit: Limit, network: Network): Finding[] {
  return [...network.files.values()].filter(({ path }) => !covers(limit.exclude, path)).flatMap((file) =>
    measure(network, file, limit).filter(({ value }) => value > limit.max).map(({ symbol, line, value }) => ({
      file: file.path,
      line,
      symbol,
      message: `${limit.metric} of ${symbol ?? "the file"} is ${formatNumber(value)}, ` +
        `over the limit of ${formatNumber(limit.max)}`,
    }))
  );
}
