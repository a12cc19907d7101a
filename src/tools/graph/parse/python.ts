import type { Node } from "web-tree-sitter";
import { type Collector, type Declared, field, type Syntax } from "./syntax.ts";

export const python: Syntax = {
  definitions: { function_definition: "function", class_definition: "class", assignment: moduleVariable },
  calls: { call: "function" },
  links: { import_statement: plainImport, import_from_statement: fromImport },
};

function moduleVariable(node: Node): Declared | undefined {
  const name = field(node, "left");
  if (node.startPosition.column > 0 || name?.type !== "identifier") return undefined;
  return name.text.startsWith("__") ? undefined : { kind: "variable", name };
}

function plainImport(node: Node, { addImport }: Collector): void {
  for (const each of node.childrenForFieldName("name")) addImport(node, { specifier: dotted(each) });
}

function fromImport(node: Node, { addImport }: Collector): void {
  const module = field(node, "module_name");
  if (!module) return;
  const parts = node.childrenForFieldName("name");
  const names = parts.length > 0 ? parts.map(dotted) : ["*"];
  // Whatever a module imports can be imported from it in turn, which is how `__init__.py` re-exports.
  const offers = names.map((name, index) => field(parts[index], "alias")?.text ?? name);
  addImport(node, { specifier: dotted(module), names, offers });
}

function dotted(node: Node): string {
  return (field(node, "name") ?? node).text.replace(/[\s\\]/g, "");
}
