// Styled text with no Ink in it. Views are pure functions to these lines, so they are tested without a terminal.
import truncate from "cli-truncate";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { normalizeText, printable } from "../../core/text.ts";

/** What a piece of text means. The theme decides how that looks. */
export type Tone = "strong" | "faint" | "accent" | "good" | "warn" | "bad" | "asks" | "selected";

export type Span = string | { text: string; tone: Tone | undefined };
export type Line = Span[];

export function styled(tone: Tone | undefined, text: string): Span {
  return { text, tone };
}

export const strong = (text: string): Span => styled("strong", text);
export const faint = (text: string): Span => styled("faint", text);
export const accent = (text: string): Span => styled("accent", text);

export function textOf(span: Span): string {
  return typeof span === "string" ? span : span.text;
}

export function toneOf(span: Span): Tone | undefined {
  return typeof span === "string" ? undefined : span.tone;
}

export function plainText(lines: readonly Line[]): string {
  return lines.map((line) => line.map(textOf).join("").trimEnd()).join("\n");
}

/** Text that does nothing to a terminal but fill cells. */
export function inert(text: string): string {
  return printable(normalizeText(text)).replaceAll("\t", "  ");
}

export function widthOf(line: Line): number {
  return line.reduce((sum, span) => sum + stringWidth(textOf(span)), 0);
}

/** Exactly `width` cells, cut or padded. */
export function cell(span: Span, width: number, align: "left" | "right" = "left"): Span {
  const text = truncate(inert(textOf(span)).replaceAll("\n", " "), Math.max(1, width));
  const padding = " ".repeat(Math.max(0, width - stringWidth(text)));
  return styled(toneOf(span), align === "left" ? text + padding : padding + text);
}

/** Lines up rows. The columns named in `right` hold figures. No column but the last is wider than `limit`. */
export function columns(rows: Span[][], { right = [] as number[], limit = 28 } = {}): Line[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    Math.min(limit, Math.max(...rows.map((row) => widthOf([row[column] ?? ""]))))
  );
  return rows.map((row) =>
    row.flatMap((span, column) => {
      const width = widths[column] ?? 0;
      if (right.includes(column)) return [cell(span, width, "right"), "  "];
      return column === row.length - 1 ? [span] : [cell(span, width), "  "];
    })
  );
}

/** Wraps text after `lead`. Its further lines start with `hang`, or else with as much space. */
export function wrap(span: Span, width: number, lead: Line = [], hang?: Line): Line[] {
  const indent = widthOf(lead);
  return inert(textOf(span)).split("\n").flatMap((line) => fold(line, Math.max(8, width - indent)))
    .map((text, index) => [...index === 0 ? lead : hang ?? [" ".repeat(indent)], styled(toneOf(span), text)]);
}

/** Blocks with a blank line between them. Empty ones are left out. */
export function stack(...blocks: (Line[] | false | null | undefined)[]): Line[] {
  return blocks.flatMap((block) => block && block.length > 0 ? [[], ...block] : []).slice(1);
}

export function section(title: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [[strong(title)], ...lines] : [];
}

export function joined(parts: Line[], separator: Span): Line {
  return parts.flatMap((part, index) => index === 0 ? part : [separator, ...part]);
}

/** Lays the parts out in a row, and starts another where the next would not fit. */
export function flow(parts: Line[], separator: Span, width: number): Line[] {
  const rows: Line[] = [];
  for (const part of parts) {
    const row = rows.at(-1);
    if (row && widthOf([...row, separator, ...part]) <= width) row.push(separator, ...part);
    else rows.push([...part]);
  }
  return rows;
}

const LONGEST_LINE = 4000;
const REMEMBERED_FOLDS = 5000;
const folds = new Map<string, string[]>();

/** The same paragraphs are folded for every frame, and folding is the dearest part of one. */
function fold(line: string, width: number): string[] {
  if (line.length * 2 <= width) return [line];
  const text = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
  const key = `${width} ${text}`;
  const known = folds.get(key);
  if (known) return known;
  if (folds.size >= REMEMBERED_FOLDS) folds.clear();
  const indent = " ".repeat(Math.min(text.search(/\S|$/), width >> 1));
  const rows = wrapAnsi(text.trim(), width - indent.length, { hard: true }).split("\n").map((row) =>
    indent + row
  );
  folds.set(key, rows);
  return rows;
}
