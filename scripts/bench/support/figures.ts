// What a benchmark reports: figures against their targets, as a table for docs/reference/benchmarks.md.
import { print, table } from "../../../src/exec/system/output.ts";

export interface Figure {
  name: string;
  result: string;
  /** Missing for a figure that is only for information. */
  target?: { text: string; met: boolean };
  /** The measurements behind the result. */
  detail: string;
}

/** The ratio of two measurements. */
export function figure(
  name: string,
  over: number,
  under: number,
  side?: "≥" | "≤",
  bound = 0,
  unit = "ms",
): Figure {
  const ratio = over / under;
  return {
    name,
    result: `${ratio.toFixed(2)}×`,
    target: side && { text: `${side} ${bound}×`, met: side === "≥" ? ratio >= bound : ratio <= bound },
    detail: `${Math.round(over)} ${unit} / ${Math.round(under)} ${unit}`,
  };
}

/** Prints a Markdown table. A missed target makes the script exit 1. */
export function reportFigures(figures: Figure[]): void {
  const rows = figures.map((
    { name, result, target, detail },
  ) => [name, result, target ? `${target.text}: ${target.met ? "met" : "**missed**"}` : "none", detail]);
  const head = [["Figure", "Result", "Target", "Measured"], ["---", "---", "---", "---"]];
  print(table([...head, ...rows].map((cells) => [...cells.map((cell) => `| ${cell}`), "|"])));
  if (figures.some(({ target }) => target?.met === false)) Deno.exitCode = 1;
}
