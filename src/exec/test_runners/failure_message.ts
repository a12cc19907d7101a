// A failure in a few words. It goes to developers who must not see the test, so it quotes none of its code.
import { oneLine, printable } from "../../core/text.ts";

const STACK = /^\s*(?:at |File "|Traceback|>?\s*\d+ \||\||\^|\+ +(?:where|and) |●)/;
/** Messages in which Node, Rust and C spell out the expression that was false. */
const EXPRESSION = /(evaluated to a falsy value|assertion failed|Assertion(?= `))[^]*/;

export function failureMessage(text: string, source: string, dir: string): string {
  const isCode = (line: string): boolean => /[(=;]/.test(line) && source.includes(line.trim());
  const lines = printable(text).replaceAll(`${dir}/`, "").replace(EXPRESSION, "$1").split("\n");
  return oneLine(lines.filter((line) => !STACK.test(line) && !isCode(line)).join(" "), 300);
}
