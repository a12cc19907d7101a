// A multi-line text field: its text, its cursor, and the lines that show them.
import stringWidth from "string-width";
import { inert, type Line, styled } from "../../views/text/lines.ts";

const segmenter = new Intl.Segmenter();

export class TextField {
  /** The text on each side of the cursor. */
  #before = "";
  #after = "";

  constructor(text = "") {
    this.insert(text);
  }

  get text(): string {
    return this.#before + this.#after;
  }

  insert(text: string): void {
    this.#before += inert(text);
  }

  replace(text: string): void {
    [this.#before, this.#after] = [inert(text), ""];
  }

  left(): void {
    this.#moveTo(this.#previous);
  }

  right(): void {
    this.#moveTo(this.#before.length + firstOf(this.#after).length);
  }

  home(): void {
    this.#moveTo(this.#lineStart);
  }

  end(): void {
    this.#moveTo(this.#before.length + this.#after.search(/\n|$/));
  }

  /** To the end of the line above or below. */
  up(): void {
    this.#moveTo(Math.max(0, this.#lineStart - 1));
  }

  down(): void {
    this.end();
    this.right();
    this.end();
  }

  backspace(): void {
    this.#before = this.#before.slice(0, this.#previous);
  }

  delete(): void {
    this.#after = this.#after.slice(firstOf(this.#after).length);
  }

  deleteWord(): void {
    const text = this.#before.trimEnd();
    this.#before = text.slice(0, Math.max(text.lastIndexOf(" "), text.lastIndexOf("\n")) + 1);
  }

  deleteLine(): void {
    this.#before = this.#before.slice(0, this.#lineStart);
  }

  /** At most `height` rows, with the cursor in them. */
  lines(width: number, height: number): Line[] {
    // Only what could be in view is measured, however much was pasted.
    const reach = width * height;
    const start = Math.max(0, Math.floor(this.#before.length / reach) - 1) * reach;
    const before = this.#before.slice(start);
    const rows = rowsOf(`${before}${this.#after.slice(0, reach)} `, width);
    const current = rows.findLastIndex(({ offset }) => offset <= before.length);
    const lines = rows.map(({ offset, text }, index): Line => {
      if (index !== current) return [text];
      const rest = text.slice(before.length - offset);
      const under = firstOf(rest);
      return [
        text.slice(0, before.length - offset),
        styled("selected", under || " "),
        rest.slice(under.length),
      ];
    });
    const top = Math.max(0, current - height + 1);
    return lines.slice(top, top + height);
  }

  get #previous(): number {
    return segmenter.segment(this.#before).containing(this.#before.length - 1)?.index ?? 0;
  }

  get #lineStart(): number {
    return this.#before.lastIndexOf("\n") + 1;
  }

  #moveTo(offset: number): void {
    const { text } = this;
    [this.#before, this.#after] = [text.slice(0, offset), text.slice(offset)];
  }
}

function firstOf(text: string): string {
  return segmenter.segment(text).containing(0)?.segment ?? "";
}

/** Breaks after a space where it can. Unlike `wrap` it drops nothing, so that an offset finds its row. */
function rowsOf(text: string, width: number): { offset: number; text: string }[] {
  let row = { offset: 0, text: "" };
  const rows = [row];
  let used = 0;
  for (const { segment, index } of segmenter.segment(text)) {
    if (segment === "\n") {
      rows.push(row = { offset: index + 1, text: "" });
      used = 0;
      continue;
    }
    // The last cell is kept free for the cursor.
    if (used + stringWidth(segment) >= width) {
      const carried = row.text.slice(row.text.lastIndexOf(" ") + 1 || row.text.length);
      row.text = row.text.slice(0, row.text.length - carried.length);
      rows.push(row = { offset: index - carried.length, text: carried });
      used = stringWidth(carried);
    }
    row.text += segment;
    used += stringWidth(segment);
  }
  return rows;
}
