import type { Node } from "web-tree-sitter";
import type { Collector, Syntax } from "./syntax.ts";

export const java: Syntax = {
  definitions: {
    class_declaration: "class",
    record_declaration: "class",
    enum_declaration: "type",
    interface_declaration: "interface",
    annotation_type_declaration: "interface",
    method_declaration: "method",
    constructor_declaration: "method",
  },
  calls: { method_invocation: "name", object_creation_expression: "type" },
  links: {
    package_declaration: (node, { setPackage }) => setPackage(dottedName(node)),
    import_declaration: (node, { addImport }) => {
      const isWildcard = node.namedChildren.some((child) => child.type === "asterisk");
      addImport(node, { specifier: dottedName(node), ...(isWildcard && { names: ["*"] }) });
    },
    type_identifier: mentionType,
    identifier: mentionType,
    scoped_type_identifier: (node, { mention }) => mention(node, node.text),
  },
};

function dottedName(node: Node): string {
  return node.namedChildren.find((child) => child.type.endsWith("identifier"))?.text ?? "";
}

/** In `Prices.of(x)` only the capital tells a class from a variable. */
function mentionType(node: Node, { mention }: Collector): void {
  if (/^\p{Lu}/u.test(node.text)) mention(node, node.text);
}
