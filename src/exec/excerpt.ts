// Picks from a command's output what a developer needs in order to fix it: the failures and the summary.
import { printable } from "../core/text.ts";

export const EXCERPT_LIMIT = 3000;
const TAIL_SHARE = 1000;
const LINE_LIMIT = 300;
const CONTEXT_LINES = 12;
const MAX_FAILURES = 20;
const GAP = "[…]";

/** How a line starts, after any indent and colour. */
const START = String.raw`^(?:[ \t]|\x1b\[[\d;]*m){0,40}`;

/** Test runners' own marks come first: a passing test may well print the word "error". */
const FAILURE_PATTERNS = [
  new RegExp(
    String.raw`${START}(?:not ok\b(?!.*# (?:TODO|SKIP))|(?:--- )?FAIL(?:ED)?\b|[✖✗✘×●] |\d+\) |E {3})` +
      String.raw`|\.\.\. (?:\x1b\[[\d;]*m)*FAILED|panicked at `,
    "gm",
  ),
  /(?:Error|Exception|\berror|\bERROR)(?::|\[| TS\d| {2})|^Traceback |^panic: /gm,
];
const PASSING_LINE = /^\s*(?:ok \d|[✔✓] |--- PASS|PASS\b|# Subtest)/;

/** At most `EXCERPT_LIMIT` printable characters. Output that fits is kept whole. */
export function excerpt(output: string): string {
  const end = clean(output.slice(-4 * EXCERPT_LIMIT)).trimEnd();
  if (output.length <= 4 * EXCERPT_LIMIT && end.length <= EXCERPT_LIMIT) return end;

  const summary = lastLines(end, TAIL_SHARE);
  const failures = findFailures(output).filter((lines) => !summary.includes(lines.join("\n")));
  const shown = fit(failures, EXCERPT_LIMIT - TAIL_SHARE - GAP.length - 2);
  const opening = shown === "" ? `${GAP}\n` : `${shown}\n${GAP}\n`;
  const longest = lastLines(end, EXCERPT_LIMIT - opening.length);
  const repeats = failures.some(([first = ""]) => longest.includes(first));
  return (opening + (repeats ? summary : longest)).toWellFormed();
}

/** Each failure as its own line followed by the lines that explain it. */
function findFailures(output: string): string[][] {
  for (const pattern of FAILURE_PATTERNS) {
    const starts = new Set<number>();
    for (const { index } of output.matchAll(pattern).take(MAX_FAILURES)) {
      starts.add(output.lastIndexOf("\n", index) + 1);
    }
    if (starts.size === 0) continue;
    return [...starts].map((start, position, all) => {
      const text = output.slice(start, Math.min(all[position + 1] ?? Infinity, start + EXCERPT_LIMIT));
      const lines = clean(text).split("\n").filter((line) => line.trim() !== "").slice(0, 1 + CONTEXT_LINES);
      const next = lines.findIndex((line, index) => index > 0 && PASSING_LINE.test(line));
      return lines.slice(0, next < 0 ? undefined : next).map((line) => line.slice(0, LINE_LIMIT));
    });
  }
  return [];
}

/** Names as many failures as `room` allows, then spends what is left on explaining the earliest. */
function fit(failures: string[][], room: number): string {
  const take = (line: string): boolean => (room -= line.length + 1) >= 0;
  // The first failure is explained whatever else is dropped, since the others often follow from it.
  const named = failures.map((lines, index) => lines.slice(0, index === 0 ? undefined : 1).filter(take));
  return named.flatMap((
    lines,
    index,
  ) => [...lines, ...failures[index]?.slice(lines.length).filter(take) ?? []])
    .join("\n");
}

function lastLines(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const end = text.slice(-limit);
  return end.slice(end.slice(0, LINE_LIMIT).indexOf("\n") + 1);
}

/** A progress bar redraws its line after a carriage return; each drawing becomes a line. */
function clean(text: string): string {
  return printable(text.replace(/\r+\n?/g, "\n"));
}
