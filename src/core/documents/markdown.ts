// The shape of a Markdown document, by line: its sections, its fences and its prose.
import MarkdownIt from "markdown-it";
import { normalizeText } from "../text.ts";

/** Lines from `start` up to but not including `end`, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

/** A heading and all that is under it, subsections included. */
export interface Section extends Span {
  level: number;
  title: string;
}

export interface Fence extends Span {
  /** The backticks or tildes that open it, and the words after them. */
  markup: string;
  info: string;
  content: string;
}

/** A paragraph, heading or table row. */
export interface Prose extends Span {
  /** Its source, line for line, and the same with code spans blanked out. */
  lines: string[];
  words: string[];
}

export interface Outline {
  lines: string[];
  sections: Section[];
  fences: Fence[];
  prose: Prose[];
  /** Blocks of raw HTML other than comments. Markdown inside them is not read. */
  html: Span[];
}

/** Twenty lists, each with an item. At level 100 the parser would drop the rest of the document without a word. */
const DEEPEST_LEVEL = 40;

let parser: ReturnType<typeof newParser> | undefined;

function newParser() {
  // Only blocks are wanted. Indented text, `[label]: text` and quotations stay prose: a quoted heading starts no
  // section, and the rule for quotations takes quadratic time.
  const made = new MarkdownIt({ html: true }).disable([
    "code",
    "reference",
    "blockquote",
    "inline",
    "text_join",
  ]);
  made.block.ruler.before("list", "deep_prose", (state, line) => {
    if (state.level < DEEPEST_LEVEL) return false;
    const content = state.getLines(line, line + 1, state.blkIndent, false).trim();
    Object.assign(state.push("inline", "", 0), { content, map: [line, line + 1], children: [] });
    state.line = line + 1;
    return true;
  });
  return made;
}

export function outline(text: string): Outline {
  const source = normalizeText(text);
  const lines = source.split("\n");
  const result: Outline = { lines, sections: [], fences: [], prose: [], html: [] };
  const tokens = (parser ??= newParser()).parse(source, {});
  let open: Section[] = [];
  tokens.forEach(({ type, tag, map, markup, info, content }, index) => {
    if (!map) return;
    const [start, end] = map;
    if (type === "heading_open") {
      const level = Number(tag.slice(1));
      const section = { start, end: lines.length, level, title: tokens[index + 1]?.content ?? "" };
      for (const earlier of open) if (earlier.level >= level) earlier.end = start;
      open = [...open.filter((earlier) => earlier.level < level), section];
      result.sections.push(section);
    } else if (type === "fence") {
      result.fences.push({ start, end, markup, info: info.trim(), content });
    } else if (type === "html_block" && !content.trimStart().startsWith("<!--")) {
      result.html.push({ start, end });
    } else if (type === "inline" || type === "tr_open") {
      const prose = type === "inline" ? content : (lines[start] ?? "").replaceAll("|", " ").trim();
      result.prose.push({ start, end, lines: prose.split("\n"), words: withoutCode(prose).split("\n") });
    }
  });
  return result;
}

/** Blanks each code span: a run of backticks, up to the next run of the same length. */
function withoutCode(text: string): string {
  const pieces = text.split(/(`+)/);
  const lastIndex = new Map(pieces.map((piece, index) => [piece, index]));
  let opener: string | undefined;
  return pieces.map((piece, index) => {
    if (opener === undefined) {
      if (!piece.startsWith("`") || lastIndex.get(piece) === index) return piece;
      opener = piece;
    } else if (piece === opener) opener = undefined;
    return piece.replace(/[^\n]/g, " ");
  }).join("");
}

const linesBySpans = new WeakMap<readonly Span[], Set<number>>();

/** Indexes `spans` on first use, since callers ask about every line of a document. */
export function within(spans: readonly Span[], line: number): boolean {
  const lines = linesBySpans.get(spans) ??
    new Set(spans.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, n) => start + n)));
  linesBySpans.set(spans, lines);
  return lines.has(line);
}

/** Whether another fence seems to open inside this one, whose end was then taken for this one's. */
export function swallowsFence({ markup, content }: Fence): boolean {
  return content.split("\n").some((line) => line.trimStart().startsWith(markup));
}

export function textOf({ lines }: Outline, { start, end }: Span): string {
  return lines.slice(start, end).join("\n").trim();
}

export function textWithout({ lines }: Outline, spans: readonly Span[]): string {
  return lines.filter((_, line) => !within(spans, line)).join("\n").trim();
}

/** A fence that nothing in `content` can close. */
export function fenced(content: string, info = ""): string {
  const longest = (content.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${info}\n${content.trimEnd()}\n${fence}`;
}
