import type { Node } from "web-tree-sitter";
import { type Collector, type Declared, field, type Syntax } from "./syntax.ts";

// To the grammar, the body of `cfg_net! { mod tcp; }` is mere tokens. That of `extern { … }` is items.
const ITEM_MACRO =
  /^(?:\w+::)*(?:cfg\w*|feature|if_\w+)! *\{|^ +(?:\w+::)*cfg_\w+! *\{(?=\s+(?:#|\/\/|pub\b|mod |use ))/gm;
const CFG_BRANCH = /(?:else )?if #\[cfg\(.*\)\] \{|(?<=^ {4}\} )else \{(?=\s+(?:#|pub\b|mod |use ))/gm;

export const rust: Syntax = {
  prepare: (source) => source.replace(ITEM_MACRO, "extern {").replace(CFG_BRANCH, "extern {"),
  definitions: {
    function_item: "function",
    function_signature_item: "function",
    macro_definition: "function",
    struct_item: "type",
    enum_item: "type",
    union_item: "type",
    type_item: "type",
    trait_item: "interface",
    const_item: "variable",
    static_item: "variable",
    mod_item: (node) => field(node, "body") && { kind: "module", name: field(node, "name") },
    impl_item: implBlock,
  },
  calls: { call_expression: "function", macro_invocation: "macro" },
  links: {
    mod_item: modDeclaration,
    use_declaration: useDeclaration,
    scoped_identifier: pathInCode,
    scoped_type_identifier: pathInCode,
  },
};

function implBlock(node: Node): Declared {
  const type = field(node, "type");
  return { kind: "type", name: field(type, "type") ?? type, isScopeOnly: true };
}

function modDeclaration(node: Node, { addImport }: Collector): void {
  if (field(node, "body")) return;
  let specifier = "";
  for (let at = node.previousNamedSibling; at?.type === "attribute_item"; at = at.previousNamedSibling) {
    specifier = /^#\[\s*path\s*=\s*"(.*)"/.exec(at.text)?.[1] ?? specifier;
  }
  addImport(node, {
    specifier,
    declares: field(node, "name")?.text.replace(/^r#/, ""),
    scope: scopeOf(node),
  });
}

function useDeclaration(node: Node, { addImport }: Collector): void {
  const isPublic = node.firstNamedChild?.type === "visibility_modifier";
  for (const { path, alias } of flatten(field(node, "argument"), [])) {
    const name = path.at(-1) ?? "";
    const offers = isPublic ? [alias ?? name] : undefined;
    addImport(node, { specifier: path.join("::"), names: [name], offers, scope: scopeOf(node) });
  }
}

/** `a::{b, c::{self, d as e}}` as one path for each leaf. */
function flatten(node: Node | undefined, prefix: string[]): { path: string[]; alias?: string }[] {
  if (!node || node.isExtra) return [];
  const under = [...prefix, ...segments(field(node, "path"))];
  switch (node.type) {
    case "use_list":
      return node.namedChildren.flatMap((child) => flatten(child, prefix));
    case "scoped_use_list":
      return flatten(field(node, "list"), under);
    case "use_as_clause":
      return flatten(field(node, "path"), prefix).map(({ path }) => ({
        path,
        alias: field(node, "alias")?.text,
      }));
    default:
      return [{ path: node.type === "self" ? prefix : [...prefix, ...segments(node)] }];
  }
}

/** A path such as `crate::db::open()` needs no `use`. */
function pathInCode(node: Node, { addImport }: Collector): void {
  if (!/^[a-z_]\w*(::\w+)+$/.test(node.text) || /^(scoped_|use_)/.test(node.parent?.type ?? "")) return;
  const path = segments(node);
  addImport(node, { specifier: path.join("::"), names: path.slice(-1), scope: scopeOf(node) });
}

function segments(node: Node | undefined): string[] {
  return node?.text.replace(/\s|r#/g, "").split("::").filter((segment) => segment !== "") ?? [];
}

function scopeOf(node: Node): string[] | undefined {
  const scope: string[] = [];
  let at = node.tree.rootNode.childWithDescendant(node);
  for (; at && at.id !== node.id; at = at.childWithDescendant(node)) {
    if (at.type === "mod_item") scope.push(field(at, "name")?.text ?? "");
  }
  return scope.length > 0 ? scope : undefined;
}
