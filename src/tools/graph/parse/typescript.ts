// TypeScript, TSX and JavaScript, whose grammars share their node names.
import type { Node } from "web-tree-sitter";
import type { Import } from "../outline.ts";
import { type Collector, type Declared, field, type Syntax } from "./syntax.ts";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const REFERENCE = /^\/\/\/\s*<reference\s+path=["'](.+?)["']/gm;
const FROM_CLAUSE = /^(?:import|export|\})[^"'`\n]* from ["']([^"'\n]+)["']/gm;
const TOP_LEVEL = ["program", "export_statement", "ambient_declaration"];

export const typescript: Syntax = {
  definitions: {
    function_declaration: "function",
    generator_function_declaration: "function",
    function_signature: (node) =>
      isOverload(node) ? undefined : { kind: "function", name: field(node, "name") },
    method_definition: "method",
    abstract_method_signature: "method",
    class_declaration: "class",
    abstract_class_declaration: "class",
    interface_declaration: "interface",
    type_alias_declaration: "type",
    enum_declaration: "type",
    internal_module: "module",
    variable_declarator: variable,
    public_field_definition: arrowMethod,
    field_definition: arrowMethod,
    assignment_expression: commonJsExport,
  },
  calls: { call_expression: "function", new_expression: "constructor" },
  links: { import_statement: importStatement, export_statement: reexport, call_expression: importCall },
  hiddenImports,
};

/** The grammar sees `/// <reference path>` as a comment, and loses imports after syntax that it does not know. */
function hiddenImports(root: Node, source: string, found: Import[]): Import[] {
  const lineAt = (index: number): number => (root.descendantForIndex(index)?.startPosition.row ?? 0) + 1;
  const references = source.includes("<reference") ? [...source.matchAll(REFERENCE)] : [];
  const known = new Set(found.map(({ specifier }) => specifier));
  const lost = (root.hasError ? [...source.matchAll(FROM_CLAUSE)] : []).filter((
    { 1: specifier = "", index },
  ) =>
    !known.has(specifier) &&
    !/^(string_fragment|comment)$/.test(root.descendantForIndex(index, index + 1)?.type ?? "")
  );
  return [
    ...references.map(({ 1: path, index }) => ({ specifier: `./${path}`, line: lineAt(index) })),
    ...lost.map(({ 1: specifier = "", index }) => ({ specifier, line: lineAt(index), names: ["*"] })),
  ];
}

/** A signature that an implementation follows, as against a declaration that stands alone. */
function isOverload(node: Node): boolean {
  const isExported = node.parent?.type === "export_statement";
  let next = (isExported ? node.parent : node)?.nextNamedSibling;
  while (next?.type === "comment") next = next.nextNamedSibling;
  return field(field(next, "declaration") ?? next, "name")?.text === field(node, "name")?.text;
}

function variable(node: Node): Declared | undefined {
  const name = field(node, "name");
  if (name?.type !== "identifier" || !TOP_LEVEL.includes(node.parent?.parent?.type ?? "")) return undefined;
  const value = field(node, "value");
  if (field(value, "function")?.text === "require") return undefined;
  return { kind: FUNCTIONS.includes(value?.type ?? "") ? "function" : "variable", name };
}

function arrowMethod(node: Node): Declared | undefined {
  if (!FUNCTIONS.includes(field(node, "value")?.type ?? "")) return undefined;
  return { kind: "method", name: field(node, "name") ?? field(node, "property") };
}

function commonJsExport(node: Node): Declared | undefined {
  if (!FUNCTIONS.includes(field(node, "right")?.type ?? "")) return undefined;
  const target = field(node, "left");
  const isExport = /^(module\.)?exports$|\.prototype$/.test(field(target, "object")?.text ?? "");
  return isExport ? { kind: "function", name: field(target, "property") } : undefined;
}

function importStatement(node: Node, { addImport }: Collector): void {
  const clause = node.firstNamedChild;
  const specifier = literal(field(node, "source") ?? field(clause, "source"));
  if (specifier === undefined) return;
  const names = (clause?.type === "import_clause" ? clause.namedChildren : []).flatMap((part) => {
    if (part.type !== "named_imports") return part.type === "identifier" ? "default" : "*";
    return part.namedChildren.flatMap((each) => field(each, "name")?.text ?? []);
  });
  addImport(node, { specifier, names });
}

function reexport(node: Node, { addImport }: Collector): void {
  const specifier = literal(field(node, "source"));
  if (specifier === undefined) return;
  const clause = node.firstNamedChild;
  if (clause?.type !== "export_clause") {
    const offered = clause?.type === "namespace_export" ? clause.lastChild?.text : undefined;
    return addImport(node, { specifier, names: ["*"], offers: [offered ?? "*"] });
  }
  const parts = clause.namedChildren.filter((part) => part.type === "export_specifier");
  addImport(node, {
    specifier,
    names: parts.map((part) => field(part, "name")?.text ?? ""),
    offers: parts.map((part) => (field(part, "alias") ?? field(part, "name"))?.text ?? ""),
  });
}

function importCall(node: Node, { addImport }: Collector): void {
  const callee = field(node, "function");
  if (callee?.type !== "import" && !(callee?.type === "identifier" && callee.text === "require")) return;
  const specifier = literal(field(node, "arguments")?.namedChildren.find((each) => each.type !== "comment"));
  if (specifier !== undefined) addImport(node, { specifier, names: ["*"] });
}

function literal(node: Node | undefined): string | undefined {
  const isLiteral = node?.type === "string" ||
    (node?.type === "template_string" && !node.text.includes("${"));
  return isLiteral ? node.text.slice(1, -1) : undefined;
}
