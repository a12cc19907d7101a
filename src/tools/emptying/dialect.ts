// What emptying needs to know of a language.
import type { Node } from "web-tree-sitter";

export interface Edit {
  /** Offsets in the file's text. */
  start: number;
  end: number;
  text: string;
}

export interface Emptied {
  edits: Edit[];
  /** The file alone does not show that the result builds and loads. */
  mayBreak?: boolean;
}

export interface Dialect {
  /** The types of node that can be emptied. Any other kind of function is part of the one around it. */
  functions: string[];
  /**
   * Makes the function return at once. Its code stays, unreached, so that no import, parameter or helper
   * becomes unused. Undefined if it has nothing that it could return.
   */
  empty(fn: Node, body: Node): Emptied | undefined;
  /** Blanks out what the grammar cannot read, and leaves every offset as it was. */
  mask?(text: string): string;
  isInlineTest?(node: Node): boolean;
  /** A function that only gives a module its scope. */
  isWrapper?(fn: Node): boolean;
}

export function insert(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function applyEdits(text: string, edits: Edit[]): string {
  return edits.toSorted((a, b) => a.start - b.start)
    .reduceRight((all, edit) => all.slice(0, edit.start) + edit.text + all.slice(edit.end), text);
}

/** Named children, without comments. */
export function partsOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => !type.endsWith("comment")) ?? [];
}

export function ancestors(node: Node): Node[] {
  return node.parent ? [node.parent, ...ancestors(node.parent)] : [];
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function hasToken(node: Node, type: string): boolean {
  return node.children.some((child) => child.type === type);
}
