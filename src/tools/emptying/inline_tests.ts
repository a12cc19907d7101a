// Moves the tests that Rust keeps beside its code from one version of a file to another.
import type { Node } from "web-tree-sitter";
import { applyEdits, type Edit, field, insert, partsOf } from "./dialect.ts";
import { readerFor } from "./parse.ts";
import { attributesOf } from "./rust.ts";

/** `code` with the inline tests of `testsFrom` in place of its own; undefined for a language that has none. */
export async function withInlineTestsOf(
  path: string,
  code: string | undefined,
  testsFrom: string,
): Promise<string | undefined> {
  const reader = path.endsWith(".rs") ? await readerFor(path) : undefined;
  const isTest = reader?.dialect.isInlineTest;
  if (!reader || !isTest) return undefined;

  const nameOf = (item: Node): string => `${item.type} ${field(item, "name")?.text ?? item.text}`;
  const startOf = (item: Node): number => (attributesOf(item).at(-1) ?? item).startIndex;
  const textOf = (item: Node): string => testsFrom.slice(startOf(item), item.endIndex);
  const merge = (into: Node, from: Node | undefined, end: number): Edit[] => {
    const wanted = partsOf(from).filter(isTest);
    const edits = partsOf(into).flatMap((item): Edit[] => {
      const isTwin = (other: Node): boolean => nameOf(other) === nameOf(item);
      if (isTest(item)) {
        const [twin] = wanted.some(isTwin) ? wanted.splice(wanted.findIndex(isTwin), 1) : [];
        return [{ start: startOf(item), end: item.endIndex, text: twin ? textOf(twin) : "" }];
      }
      const body = item.type === "mod_item" ? field(item, "body") : undefined;
      return body ? merge(body, field(partsOf(from).find(isTwin), "body"), body.endIndex - 1) : [];
    });
    return [...edits, ...wanted.map((item) => insert(end, `\n${textOf(item)}\n`))];
  };
  const text = code ?? "";
  return reader.parse(
    text,
    (into) => reader.parse(testsFrom, (from) => applyEdits(text, merge(into, from, text.length))),
  );
}
