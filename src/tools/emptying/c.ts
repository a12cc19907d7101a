// C. The old body gets a block of its own, for compilers that want declarations first.
import { type Dialect, insert } from "./dialect.ts";

const NUMBER = /^(?:char|short|int|long|float|double|signed|unsigned|bool|_Bool|s?size_t|u?int\w+_t)$/;
const NO_TYPE = /^(?:static|extern|inline|const|volatile)$/;

export const c: Dialect = {
  functions: ["function_definition"],
  // `PUBLIC(int) total(…)` cannot be parsed without its macro, but `int total(…)` can.
  mask: (text) =>
    text.replace(
      /^([A-Z]\w*\()([\w *]+)\)(?=\s+\w+\([^;{]*\{)/gm,
      (_, macro: string, type: string) => `${" ".repeat(macro.length)}${type} `,
    ),
  empty(fn, body) {
    const head = fn.text.slice(0, body.startIndex - fn.startIndex).replace(
      /\/\*[^]*?\*\/|\/\/.*|__attribute__\s*\(\(.*?\)\)+/g,
      " ",
    );
    // The type is read from the text, since the parser takes a macro beside it for the type.
    const before = /^([\w\s*]+?)\b\w+\s*\(/.exec(head)?.[1] ?? "";
    const words = (before.match(/(?:(?:struct|union|enum)\s+)?\w+/g) ?? []).filter((word) =>
      !NO_TYPE.test(word)
    );
    // Macros can make a loop or a struct look like a function.
    if (words.length === 0 || body.type !== "compound_statement") return undefined;
    if (/no_?return/i.test(fn.text.slice(0, body.startIndex - fn.startIndex))) return undefined;
    const isScalar = before.includes("*") || words.some((word) => NUMBER.test(word));
    const type = words.findLast((word) => /[a-z]/.test(word)) ?? words.at(-1);
    const value = isScalar ? " 0" : words.includes("void") ? "" : ` (${type}){0}`;
    return {
      edits: [insert(body.startIndex, `{ if (1) { return${value}; } `), insert(body.endIndex, " }")],
      mayBreak: body.hasError || value.endsWith("}") && words.length > 1,
    };
  },
};
