// Everything that the CLI prints passes through here: results to stdout, progress and notices to stderr.
import { printable } from "../../core/text.ts";

export function print(text: string): void {
  write(Deno.stdout, printable(text));
}

export function printJson(value: unknown): void {
  write(Deno.stdout, JSON.stringify(value, null, 2));
}

export function printJsonLine(value: unknown): void {
  write(Deno.stdout, JSON.stringify(value));
}

let showNotice: ((text: string) => void) | undefined;

export function notice(text: string): void {
  if (showNotice) showNotice(printable(text));
  else write(Deno.stderr, printable(text));
}

export function warn(...warnings: string[]): void {
  for (const warning of warnings) notice(`warning: ${warning}`);
}

/** For a front that has the whole screen, which a line on stderr would spoil. */
export function divertNotices(show: (text: string) => void): Disposable {
  showNotice = show;
  return { [Symbol.dispose]: () => void (showNotice = undefined) };
}

/** Prints `value` as JSON if `--json` was given, and otherwise its rendering for people. */
export function report<T>(options: { json?: boolean }, value: T, render: (value: T) => string): void {
  if (options.json) printJson(value);
  else print(render(value));
}

/** Lines up rows in columns. */
export function table(rows: string[][], indent = ""): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  return rows
    .map((row) => (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")).trimEnd())
    .join("\n");
}

function write(stream: { writeSync(bytes: Uint8Array): number }, line: string): void {
  let bytes = new TextEncoder().encode(`${line}\n`);
  try {
    while (bytes.length > 0) bytes = bytes.subarray(stream.writeSync(bytes));
  } catch (error) {
    // A reader that left, as `head` does, is no reason to stop a night's work.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}
