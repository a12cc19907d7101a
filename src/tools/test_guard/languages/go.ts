import type { Node } from "web-tree-sitter";
import { field } from "../../graph/parse/syntax.ts";
import { children, code, type Declaration, isString, type Reading, skipMark, unquoted } from "./reader.ts";

const TEST_NAME = /^(?:Test|Fuzz|Example)(?!\p{Ll})/u;

export function readGo(root: Node): Reading {
  const constraints = root.namedChildren
    .filter(({ type, text }) => type === "comment" && /^\/\/(?:go:build| \+build) /.test(text))
    .map((node) => skipMark(node, node.text));
  const declarations: Declaration[] = [{ node: root, name: "", isSuite: true, marks: constraints }];
  for (const node of root.descendantsOfType(["function_declaration", "method_declaration"])) {
    const [name = "", body] = [field(node, "name")?.text, field(node, "body")];
    if (name === "TestMain") {
      const marks = [{ kind: "skipped" as const, text: "a TestMain that never calls Run" }];
      const runner = /\w+/.exec(field(node, "parameters")?.text ?? "")?.[0];
      if (!mentions(body, runner)) declarations.push({ node, name, body: node, marks });
    } else if (TEST_NAME.test(name)) {
      // An example is run only if it states its output.
      const isRun = !name.startsWith("Example") || /\/\/\s*(?:unordered )?output:/i.test(node.text);
      if (isRun) declarations.push({ node, name, body, marks: [] });
    }
  }

  const handles = new Set(
    root.descendantsOfType("parameter_declaration")
      .filter((parameter) => /\btesting\.(?:T|TB|F)$/.test(parameter.text))
      .map((parameter) => field(parameter, "name")?.text),
  );
  const skips: Reading["skips"] = [];
  for (const node of root.descendantsOfType("call_expression")) {
    const callee = field(node, "function");
    const [receiver = "", method = ""] = [field(callee, "operand")?.text, field(callee, "field")?.text];
    if (!handles.has(receiver) && !receiver.endsWith(".T()")) continue;
    const [title, callback] = children(field(node, "arguments"));
    if (/^Skip(?:f|Now)?$/.test(method)) skips.push({ node });
    if (method === "Run" && title) {
      const body = field(callback, "body") ?? callback;
      declarations.push({ node, name: unquoted(title), body, isGenerated: !isString(title), marks: [] });
    }
  }
  return { declarations, skips };
}

/** A TestMain runs the tests itself or hands its `m` to something that does. */
function mentions(body: Node | undefined, name: string | undefined): boolean {
  return code(body).split(" ").includes(name ?? "");
}
