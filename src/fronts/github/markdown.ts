// Text on its way from GitHub to an agent, and from an agent to GitHub.
import { normalizeText, oneLine, printable } from "../../core/text.ts";

/** Code, which is kept whole, or what GitHub does not draw: a comment, or a link's definition used as one. */
const CODE_OR_HIDDEN =
  /^ {0,3}(`{3,}|~{3,})[^`\n]*\n[^]*?^ {0,3}\1|(?<![\\`])(`+)[^`\n]+\2(?!`)|(<!--[^]*?(?:-->|(?![^]))|^ {0,3}\[[^\]\n]*\]: *(?:#|<>)\s.*)/gm;
const INVISIBLE = /[\u{E0000}-\u{E01EF}\u200B\u2060-\u2064\uFEFF]/gu;

/** Whoever labels a stranger's issue vouches only for what they can see of it. */
export function visibleText(markdown: string): string {
  return printable(normalizeText(markdown)).replace(INVISIBLE, "")
    .replace(CODE_OR_HIDDEN, (match, _fence, _span, hidden?: string) => hidden ? "" : match).trim();
}

/** One line that is no markup, makes no link and mentions nobody. */
export function inline(text: string, limit = 1000): string {
  return oneLine(printable(text), limit).replace(/[\\`*_[\]<>|~&$]/g, "\\$&").replace(
    /[@#]|:(?=\/\/)/g,
    "$&\u200B",
  );
}

/** A block that nothing in `text` can end. */
export function fenced(text: string, language = ""): string {
  const longest = text.matchAll(/`+/g).reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printable(text).trimEnd()}\n${fence}`;
}
