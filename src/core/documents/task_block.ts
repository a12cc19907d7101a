// The fields of a task or proof block. They look like YAML but are not: `*.js` and `app/[id]` need no quotes.
import type { Fence } from "./markdown.ts";

export interface Value {
  text: string;
  line: number;
}
export type Fields = Map<string, { line: number; values: Value[] }>;
export type Complain = (line: number, message: string) => void;

/** Quotes count only around a whole item, so that an apostrophe in a name is just that. */
const QUOTED = /(?<=^|[\s,:[])(?:"[^"]*"|'[^']*'|`[^`]*`|“[^“”]*”)(?=$|[\s,\]])/.source;
const QUOTED_OR_COMMENT = new RegExp(`(${QUOTED})|(?:^|\\s)(?:#|//\\s).*`, "gs");
const QUOTED_OR_PUNCTUATION = new RegExp(`${QUOTED}|[[\\]{},]`, "g");

/** Every field is a list, written in brackets, as bullets or bare. Unknown keys are skipped. */
export function readFields(fence: Fence, complain: Complain, keys: readonly string[]): Fields {
  const fields: Fields = new Map();
  let field = { values: [] as Value[], isKnown: true, indent: 0, inBrackets: false };
  fence.content.split("\n").forEach((source, offset) => {
    const line = fence.start + offset + 2;
    const indent = source.search(/\S/);
    if (!field.isKnown && indent > field.indent) return;
    const text = source.replace(QUOTED_OR_COMMENT, "$1").trim();
    const [, name, rest = text] = /^([a-z][\w -]*):(?![\\/])\s*(.*)$/is.exec(text) ?? [];
    if (name) {
      const key = name.trim().toLowerCase().replace(/[ -]/g, "_");
      field = { values: [], isKnown: keys.includes(key), indent, inBrackets: false };
      if (fields.has(key)) complain(line, `"${key}" is given twice: each needs its own block`);
      if (field.isKnown) fields.set(key, { line, values: field.values });
    }
    const bullet = name ? undefined : /^[-*+]\s+(.*)$/s.exec(text)?.[1];
    const opens = !field.inBrackets && bullet === undefined && opensList(rest);
    const form = bullet !== undefined ? "bullet" : field.inBrackets || opens ? "brackets" : "bare";
    const { items, closed } = splitList(opens ? rest.slice(1) : bullet ?? rest, form);
    if (form === "brackets") field.inBrackets = !closed;
    for (const text of items.map(bare).filter(isValue)) field.values.push({ text, line });
  });
  return fields;
}

/** `[a, b]` is a list, and `[id]/page.tsx` is a path. */
function opensList(text: string): boolean {
  return text.startsWith("[") && !/^(\[[\w.-]+\]|\[\[[\w.-]+\]\])[\w./]/.test(text);
}

/** Splits at commas outside quotes, braces and brackets, and stops at the bracket that closes the list. */
function splitList(text: string, form: "bullet" | "brackets" | "bare"): { items: string[]; closed: boolean } {
  const items: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(QUOTED_OR_PUNCTUATION)) {
    if (mark === "]" && depth === 0 && form === "brackets") {
      return { items: [...items, text.slice(start, index)], closed: true };
    }
    if (mark === "[" || mark === "{") depth++;
    if (mark === "]" || mark === "}") depth = Math.max(0, depth - 1);
    // A bullet is usually one name, which may hold a comma.
    if (mark !== "," || depth > 0 || (form === "bullet" && /\S/.test(text.charAt(index + 1)))) continue;
    items.push(text.slice(start, index));
    start = index + 1;
  }
  return { items: [...items, text.slice(start)], closed: false };
}

/** An item without its quotes, or a remark such as the one in `src/a.js (new)`. */
function bare(item: string): string {
  const text = item.trim();
  const [, named] = /^(\S+) \([^()]*\)$/.exec(text) ?? [];
  return (named && /(\.\w+|[/*"'`])$/.test(named) ? named : text).replace(/^(["'`])(.*)\1$|^“(.*)”$/s, "$2$3")
    .trim();
}

export function isValue(text: string): boolean {
  return !/^(|-|none|null|n\/a)$/i.test(text);
}
