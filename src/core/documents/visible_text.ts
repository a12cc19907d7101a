// Text from GitHub on its way to an agent. Whoever takes up a stranger's issue vouches only for what they can see of it.
import MarkdownIt, { type Env } from "markdown-it";
import { normalizeText, printable } from "../text.ts";

/** But for the joiners and selectors that emoji and some scripts are spelled with. */
const INVISIBLE = /(?!\u200C|\u200D|\uFE0E|\uFE0F)\p{Default_Ignorable_Code_Point}/gu;
/** Code, which is kept whole, or a comment. */
const CODE_OR_COMMENT =
  /^ {0,3}(`{3,}|~{3,})[^`\n]*\n[^]*?^ {0,3}\1|(?<![\\`])(`+)[^`\n]+\2(?!`)|(<!--[^]*?(?:-->|(?![^])))/gm;
const FOOTNOTE = /^ {0,3}(\[\^[^\]\s]+\]):.*(?:\n.+|\n+ {4}.*)*/gm;

const parser = new MarkdownIt({ html: true }).disable(["inline", "strip_references"]);

/** A title is drawn as it is typed. */
export function issueText({ title, body }: { title: string; body: string | null }): string {
  return `${drawn(title).trim()}\n\n${visibleText(body ?? "")}`.trim();
}

export function visibleText(markdown: string): string {
  const source = drawn(markdown);
  const lines = source.split("\n");
  const found: Env = {};
  for (const { type, map } of parser.parse(source, found)) {
    if (type === "reference_definition" && map) lines.fill("", ...map);
  }
  const text = lines.join("\n").replace(CODE_OR_COMMENT, (all, _fence, _span, comment) => comment ? "" : all)
    .replace(FOOTNOTE, (note, mark: string, _at, all: string) => all.split(mark).length > 2 ? note : "");
  // Of a link's definition only the address is drawn, and only where the text refers to it.
  const links = [...new Set(text.match(/\[[^[\]]+\]/g))].flatMap((mark) => {
    const link = found.references?.[parser.utils.normalizeReference(mark.slice(1, -1))];
    return link ? `${mark}: ${link.href}` : [];
  });
  return `${text.trim()}\n\n${links.join("\n")}`.trim();
}

function drawn(text: string): string {
  return printable(normalizeText(text)).replace(INVISIBLE, "");
}
