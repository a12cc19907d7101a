import type { Node } from "web-tree-sitter";
import { field } from "../../graph/parse/syntax.ts";
import { children, code, type Declaration, type Mark, type Reading, skipMark } from "./reader.ts";

const TEST_ATTRIBUTE = /^#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b/;

export function readRust(root: Node): Reading {
  const declarations: Declaration[] = [{ node: root, name: "", isSuite: true, marks: marksOf(inner(root)) }];
  for (const node of root.descendantsOfType(["mod_item", "function_item"])) {
    const [name = "", body] = [field(node, "name")?.text, field(node, "body")];
    const attributes = [...outer(node), ...inner(body)];
    const isSuite = node.type === "mod_item";
    if (isSuite || attributes.some((attribute) => TEST_ATTRIBUTE.test(compact(attribute)))) {
      declarations.push({ node, name, body, isSuite, marks: marksOf(attributes) });
    }
  }
  return { declarations, skips: [] };
}

function marksOf(attributes: Node[]): Mark[] {
  return attributes.flatMap((attribute) => {
    const text = compact(attribute).replace(/^#!?\[|\]$/g, "");
    if (/^ignore\b/.test(text)) return [skipMark(attribute)];
    // `should_panic` turns a failing test into a passing one.
    const isConditional = /^cfg\((?!test\)$)|^cfg_attr\(.*ignore|^should_panic/.test(text);
    return isConditional ? [skipMark(attribute, text.replace(/^(should_panic).*/s, "$1"))] : [];
  });
}

function compact(node: Node): string {
  return code(node).replaceAll(" ", "");
}

function outer(item: Node): Node[] {
  const found: Node[] = [];
  for (let node = item.previousNamedSibling; node; node = node.previousNamedSibling) {
    if (node.type === "attribute_item") found.push(node);
    else if (!node.type.endsWith("comment")) break;
  }
  return found;
}

function inner(block: Node | undefined): Node[] {
  return children(block).filter(({ type }) => type === "inner_attribute_item");
}
