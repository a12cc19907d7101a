// A file's functions, each with a fingerprint that comments, layout and the functions inside it do not change.
import type { Node } from "web-tree-sitter";
import { type Dialect, field } from "./dialect.ts";

export interface Fn {
  node: Node;
  /** With those of the classes and functions around it. */
  name: string;
  fingerprint: string;
  inner: Fn[];
}

/** What formatters add and remove. The shape of the tree still shows what the brackets meant. */
const LAYOUT = /comment$|^(?:[,;()]|line_continuation|empty_statement)$/;
const GROUPING = /^(?:parenthesized_expression|formal_parameters|required_parameter)$/;
const TEXT = /^(?:string|template_string|\w*(?:string|char|character|rune)_literal)$/;
const CALL = /^(?:call|call_expression|new_expression|decorator)$/;
const SCOPE = /^(?:\w*class\w*|\w+_(?:item|declaration)|variable_declarator|pair)$/;

/** The outermost functions, and the names that code outside them calls. Inline tests are left out. */
export function functionsOf(root: Node, dialect: Dialect): { functions: Fn[]; calledOnLoad: Set<string> } {
  const [outside, functions, calledOnLoad]: [string[], Fn[], Set<string>] = [[], [], new Set()];
  const visit = (node: Node, scope: string[], tokens: string[], found: Fn[]): void => {
    const { type } = node;
    const isDocstring = type === "expression_statement" && node.childCount === 1 &&
      node.firstChild?.type === "string";
    if (LAYOUT.test(type) || isDocstring || type.endsWith("_item") && dialect.isInlineTest?.(node)) return;
    if (node.childCount === 0 || TEXT.test(type)) {
      tokens.push(node.text.replace(/^(\w*)'(.*)'$/s, '$1"$2"').replaceAll("\r\n", "\n"));
      return;
    }
    const isFunction = dialect.functions.includes(type) && !dialect.isWrapper?.(node);
    const own = isFunction || SCOPE.test(type) ? nameOf(node) : undefined;
    const path = own ? [...scope, own] : scope;
    if (isFunction) {
      const [inside, inner]: [string[], Fn[]] = [[], []];
      for (const child of node.children) visit(child, path, inside, inner);
      // A callback is part of what the code around it does. A declaration is not.
      if (!own) tokens.push("<function>");
      const name = path.join(".");
      found.push({ node, name, fingerprint: JSON.stringify([name, inside]), inner });
      return;
    }
    if (tokens === outside && CALL.test(type)) calledOnLoad.add(node.firstNamedChild?.text ?? "");
    const start = tokens.length;
    for (const child of node.children) visit(child, path, tokens, found);
    if (!GROUPING.test(type)) tokens.push(`<${type} ${tokens.length - start}>`);
  };
  visit(root, [], outside, functions);
  return { functions, calledOnLoad };
}

function nameOf(node: Node): string | undefined {
  if (node.type === "impl_item") return field(node, "type")?.text;
  const declarator = node.type === "function_definition" ? field(node, "declarator") : undefined;
  return (field(node, "name") ?? field(node, "key"))?.text ?? /(\w+)\s*\(/.exec(declarator?.text ?? "")?.[1];
}
