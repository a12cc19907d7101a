// What each language's reader reports about a syntax tree.
import type { Node } from "web-tree-sitter";

export interface Mark {
  kind: "skipped" | "focused";
  /** As written. */
  text: string;
  /** What it depends on, if it does not always apply. */
  condition?: string;
}

/** A test, or a suite whose marks apply to all within it. */
export interface Declaration {
  node: Node;
  name: string;
  body?: Node;
  isSuite?: boolean;
  /** Set when the name is worked out at run time, as from the rows of a table. */
  isGenerated?: boolean;
  marks: Mark[];
}

export interface Reading {
  declarations: Declaration[];
  /** Statements that skip the test, suite or file in which they run. */
  skips: { node: Node; condition?: string }[];
}

export function children(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => !child.type.endsWith("comment")) ?? [];
}

/** Innermost first. */
export function enclosing(node: Node): Node[] {
  const found: Node[] = [];
  for (let outer = node.parent; outer; outer = outer.parent) found.push(outer);
  return found;
}

export function isString(node: Node | undefined): boolean {
  return /^(?:string|(?:\w+_)?string_literal)$/.test(node?.type ?? "") ||
    (node?.type === "template_string" && !node.text.includes("${"));
}

export function unquoted(node: Node): string {
  return isString(node) ? node.text.slice(1, -1).replace(/\\(["'`])/g, "$1") : node.text;
}

/** The code without its comments, layout or choice of quotes, so that a formatter changes nothing. */
export function tokens(node: Node | undefined): string[] {
  const found: string[] = [];
  const pending = node ? [node] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.type.endsWith("comment")) continue;
    if (isString(next)) found.push(`"${unquoted(next)}"`);
    else if (next.childCount > 0) { for (const child of next.children.toReversed()) pending.push(child); }
    else if (!/^[,;\s]*$/.test(next.text)) found.push(next.text);
  }
  return found;
}

export function code(node: Node | undefined): string {
  return tokens(node).join(" ");
}

export function skipMark(node: Node, condition?: string): Mark {
  return { kind: "skipped", text: node.text, condition };
}
