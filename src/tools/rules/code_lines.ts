import { normalizeText } from "../../core/text.ts";

export interface CodeLine {
  /** Counted from 1. */
  number: number;
  text: string;
}

/** The lines that are not blank, with their spacing evened out. */
export function codeLines(source: string): CodeLine[] {
  return normalizeText(source).split("\n")
    .map((line, index) => ({ number: index + 1, text: line.trim().replace(/\s{2,}|\t/g, " ") }))
    .filter(({ text }) => text !== "");
}
