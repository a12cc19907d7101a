// JUnit 3 to 5, and TestNG.
import type { Node } from "web-tree-sitter";
import { field } from "../../graph/parse/syntax.ts";
import { children, code, type Declaration, type Mark, type Reading, skipMark } from "./reader.ts";

const TEST_ANNOTATION = /^(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)$/;

export function readJava(root: Node): Reading {
  const skips = root.descendantsOfType(["method_invocation", "throw_statement"]).flatMap((node) => {
    if (/^assum(?:e|ing)(?:True|False|That|NotNull|NoException)$/.test(field(node, "name")?.text ?? "")) {
      return [{ node, condition: code(field(node, "arguments")) }];
    }
    return /^(?:throw new (?:Skip|TestAborted)Exception|Assumptions\.abort)\b/.test(node.text)
      ? [{ node }]
      : [];
  });
  return { declarations: children(root).flatMap((node) => declared(node)), skips };
}

function declared(node: Node, owner?: Node): Declaration[] {
  const modifiers = children(node).find(({ type }) => type === "modifiers");
  const keywords = modifiers?.children.map(({ type }) => type) ?? [];
  const annotations = children(modifiers);
  const [name = "", body] = [field(node, "name")?.text, field(node, "body")];
  const marks = annotations.flatMap(marksOf);
  if (keywords.includes("private")) return [];
  if (node.type === "class_declaration" || node.type === "interface_declaration") {
    if (owner && !keywords.includes("static") && !annotations.map(nameOf).includes("Nested")) return [];
    return [{ node, name, isSuite: true, marks }, ...children(body).flatMap((it) => declared(it, node))];
  }
  const isTest = annotations.some((annotation) => TEST_ANNOTATION.test(nameOf(annotation))) ||
    (name.startsWith("test") && /TestCase$/.test(field(owner, "superclass")?.text ?? ""));
  return node.type === "method_declaration" && isTest && !keywords.includes("static")
    ? [{ node, name, body, marks }]
    : [];
}

function marksOf(annotation: Node): Mark[] {
  const name = nameOf(annotation);
  const isOff = name === "Test" && /\benabled = false\b/.test(code(annotation));
  if (isOff || name === "Disabled" || name === "Ignore") return [skipMark(annotation)];
  return /^(?:Dis|En)abled[A-Z]/.test(name) ? [skipMark(annotation, code(annotation))] : [];
}

function nameOf(annotation: Node): string {
  return field(annotation, "name")?.text.split(".").at(-1) ?? "";
}
