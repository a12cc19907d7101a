// JavaScript and TypeScript. A `never` fits any return type, and leaves an inferred one as it was.
import type { Node } from "web-tree-sitter";
import { ancestors, type Dialect, field, hasToken, insert, partsOf } from "./dialect.ts";

const FUNCTIONS = [
  "function_declaration",
  "function_expression",
  "generator_function_declaration",
  "generator_function",
  "arrow_function",
  "method_definition",
];

function dialect(always: string, nothing: string): Dialect {
  return {
    functions: FUNCTIONS,
    isWrapper,
    empty(fn, body) {
      if (body.type !== "statement_block") {
        return { edits: [insert(body.startIndex, `${always} ? ${nothing} : (`), insert(body.endIndex, ")")] };
      }
      if (fn.parent?.type === "class_body" && field(fn, "name")?.text === "constructor") {
        const calls = body.descendantsOfType("super").filter(({ parent }) =>
          parent?.type === "call_expression"
        );
        const call = partsOf(body).find(({ firstChild }) => firstChild?.id === calls[0]?.parent?.id);
        if (calls.length > 0 && !call) return undefined;
        const fields = unsetFields(fn.parent).map((name) => `this.${name} = ${nothing}; `).join("");
        const text = `${call ? ";" : ""} if (${always}) { ${fields}return; }`;
        return { edits: [insert(call?.endIndex ?? body.startIndex + 1, text)] };
      }
      const promises = !hasToken(fn, "async") &&
        /^:\s*Promise<.*>$/s.test(field(fn, "return_type")?.text ?? "");
      const value = promises ? ` Promise.resolve(${nothing})` : returnsValue(fn, body) ? ` ${nothing}` : "";
      return { edits: [insert(body.startIndex + 1, ` if (${always}) { return${value}; }`)] };
    },
  };
}

export const javascript = dialect("true", "undefined");
export const typescript = dialect("(true as boolean)", "undefined as never");

function returnsValue(fn: Node, body: Node): boolean {
  const declared = field(fn, "return_type")?.text;
  if (declared) return !/^:\s*(?:void|asserts .*)$/s.test(declared);
  return body.descendantsOfType("return_statement").some((statement) =>
    partsOf(statement).length > 0 &&
    ancestors(statement).find(({ type }) => FUNCTIONS.includes(type))?.id === fn.id
  );
}

/** The fields that TypeScript wants every constructor to set. */
function unsetFields(members: Node): string[] {
  return partsOf(members).filter((member) =>
    member.type === "public_field_definition" && !field(member, "value") &&
    !["static", "declare", "abstract", "?", "!"].some((token) => hasToken(member, token))
  ).map((member) => field(member, "name")?.text ?? "").filter((name) => /^#?[\w$]+$/.test(name));
}

/** `(function () {…})()`, `(function () {…}).call(this)`, and the factory of an AMD or UMD module. */
function isWrapper(fn: Node): boolean {
  const outer = ancestors(fn);
  if (outer.some((node) => FUNCTIONS.includes(node.type) && !isWrapper(node))) return false;
  const use = outer.find(({ type }) => type !== "parenthesized_expression");
  if (use?.type === "member_expression") return /^(?:call|apply)$/.test(field(use, "property")?.text ?? "");
  if (use?.type !== "arguments") return use?.type === "call_expression";
  return /^(?:define$|\(?\s*function\b)/.test(field(use.parent, "function")?.text ?? "");
}
