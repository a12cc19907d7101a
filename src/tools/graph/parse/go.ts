import type { Node } from "web-tree-sitter";
import { type Collector, type Declared, field, type Syntax } from "./syntax.ts";

export const go: Syntax = {
  definitions: {
    function_declaration: "function",
    method_declaration: (node) => ({
      kind: "method",
      name: field(node, "name"),
      owner: field(node, "receiver")?.descendantsOfType("type_identifier")[0]?.text,
    }),
    type_spec: typeSpec,
    type_alias: "type",
    const_spec: "variable",
    var_spec: "variable",
  },
  calls: { call_expression: "function" },
  links: {
    package_clause: (node, { setPackage }) => setPackage(node.lastNamedChild?.text ?? ""),
    import_spec: (node, { addImport }) =>
      addImport(node, {
        specifier: field(node, "path")?.text.slice(1, -1) ?? "",
        alias: field(node, "name")?.text,
      }),
    identifier: (node, { mention }) => mention(node, node.text),
    type_identifier: (node, { mention }) => {
      if (node.parent?.type !== "qualified_type") mention(node, node.text);
    },
    qualified_type: (node, { mention }) => mention(node, node.text),
    selector_expression: selector,
  },
};

function typeSpec(node: Node): Declared {
  return {
    kind: field(node, "type")?.type === "interface_type" ? "interface" : "type",
    name: field(node, "name"),
  };
}

function selector(node: Node, { mention }: Collector): void {
  const operand = field(node, "operand");
  if (operand?.type === "identifier") mention(node, `${operand.text}.${field(node, "field")?.text}`);
}
