// Java. The compiler takes what follows `if (true) return` for reachable.
import type { Node } from "web-tree-sitter";
import { type Dialect, field, insert, partsOf } from "./dialect.ts";

export const java: Dialect = {
  functions: ["method_declaration", "constructor_declaration", "compact_constructor_declaration"],
  empty(fn, body) {
    const start = body.startIndex + 1;
    if (fn.type === "method_declaration") {
      const value = field(fn, "type")?.text === "void" ? "" : ` ${defaultOf(field(fn, "type"), fn)}`;
      return { edits: [insert(start, ` if (true) { return${value}; }`)] };
    }
    // A record's compact constructor may not return.
    if (fn.type !== "constructor_declaration") {
      return { edits: [insert(start, " if (false) {"), insert(body.endIndex - 1, "} ")] };
    }
    const call = partsOf(body).find(({ type }) => type === "explicit_constructor_invocation");
    const fields = field(call, "constructor")?.type === "this" ? [] : finalFields(fn, body);
    return { edits: [insert(call?.endIndex ?? start, ` if (true) { ${fields.join("")}return; }`)] };
  },
};

/** The declarator may add brackets of its own: `int prices[]`. */
function defaultOf(type: Node | undefined, declarator: Node): string {
  if (field(declarator, "dimensions")) return "null";
  if (type?.type === "boolean_type") return "false";
  return type?.type === "integral_type" || type?.type === "floating_point_type" ? "0" : "null";
}

/** Assignments to the fields that the constructor has to set. */
function finalFields(constructor: Node, body: Node): string[] {
  if (constructor.parent?.parent?.type === "record_declaration") {
    return partsOf(field(constructor.parent.parent, "parameters"))
      .map((part) => `this.${field(part, "name")?.text} = ${defaultOf(field(part, "type"), part)}; `);
  }
  const assigned = body.descendantsOfType("assignment_expression")
    .map((assignment) => field(assignment, "left")?.text.replace(/^this\./, ""));
  return partsOf(constructor.parent).flatMap((member) => {
    const modifiers = partsOf(member).find(({ type }) => type === "modifiers")?.children.map(({ type }) =>
      type
    );
    if (
      member.type !== "field_declaration" || !modifiers?.includes("final") || modifiers.includes("static")
    ) return [];
    return member.childrenForFieldName("declarator")
      .filter((it) => !field(it, "value") && assigned.includes(field(it, "name")?.text))
      .map((it) => `this.${field(it, "name")?.text} = ${defaultOf(field(member, "type"), it)}; `);
  });
}
