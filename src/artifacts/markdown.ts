// The shape of a Markdown document, by line: its sections, its fences and its prose.
import MarkdownIt from "markdown-it";
import { normalizeText } from "../core/text.ts";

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
  info: string;
  content: string;
}

/** A paragraph, heading or table cell. */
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
}

const parser = new MarkdownIt({ html: true }).disable("code");

export function outline(text: string): Outline {
  const source = normalizeText(text);
  const lines = source.split("\n");
  const result: Outline = { lines, sections: [], fences: [], prose: [] };
  const tokens = parser.parse(source, {});
  let [start, end] = [0, 0];
  tokens.forEach((token, index) => {
    [start, end] = token.map ?? [start, end];
    if (token.type === "heading_open") {
      const level = Number(token.tag.slice(1));
      for (const open of result.sections) if (open.level >= level) open.end = Math.min(open.end, start);
      result.sections.push({ start, end: lines.length, level, title: tokens[index + 1]?.content ?? "" });
    } else if (token.type === "fence") {
      result.fences.push({ start, end, info: token.info.trim(), content: token.content });
    } else if (token.type === "inline") {
      const words = token.content.replace(/(`+)[^`].*?\1/gs, (span) => span.replace(/[^\n]/g, " "));
      result.prose.push({ start, end, lines: token.content.split("\n"), words: words.split("\n") });
    }
  });
  return result;
}

export function within(spans: readonly Span[], line: number): boolean {
  return spans.some(({ start, end }) => start <= line && line < end);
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
