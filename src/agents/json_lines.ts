import { jsonIn } from "../core/documents/json_file.ts";

/** Room for the longest reply, escaped. Only a tool's result is ever longer, and no provider needs those. */
const LINE_LIMIT = 2_500_000;

/** Turns chunks of text into JSON objects, one a line. Any other line is skipped, whatever its length. */
export function jsonLines(onObject: (value: unknown) => void): (text: string) => void {
  /** The line so far, or undefined while one is being skipped. */
  let line: string | undefined = "";
  return (text) => {
    for (let start = 0; start < text.length;) {
      const newline = text.indexOf("\n", start);
      const end = newline < 0 ? text.length : newline;
      if (line === "" && text[start] !== "{") line = undefined;
      if (line !== undefined) {
        line = line.length + end - start > LINE_LIMIT ? undefined : line + text.slice(start, end);
      }
      if (newline < 0) return;
      const value = line === undefined ? undefined : jsonIn(line);
      line = "";
      start = newline + 1;
      if (value !== undefined) onObject(value);
    }
  };
}
