// The key sheet in docs/reference/tui.md, from the table that the UI itself runs on.
import { markdownTable } from "../../src/core/text.ts";
import { KEYS } from "../../src/fronts/tui/keys.ts";
import { blocks, code } from "./markdown.ts";

const SHEET = /(?<=<!-- keys: [^\n]*-->\n).*(?=<!-- end of keys -->)/s;

export function withKeySheet(page: string): string {
  const sheet = blocks(KEYS.flatMap(({ title, bindings }) => [
    `### ${title}`,
    markdownTable(["Keys", "Action"], bindings.map(({ keys, help }) => [keys.map(code).join(" "), help])),
  ]));
  return page.replace(SHEET, () => `\n${sheet}\n\n`);
}
