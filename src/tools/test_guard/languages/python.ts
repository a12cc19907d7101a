// pytest and unittest.
import type { Node } from "web-tree-sitter";
import { field } from "../../graph/parse/syntax.ts";
import { children, code, type Declaration, type Mark, type Reading, skipMark } from "./reader.ts";

const MARKER = /^(?:\w+\.)*(skip|skipif|skipIf|skipUnless|xfail|expectedFailure)$/;
const SKIP_CALL = /^(?:pytest\.(?:skip|xfail|exit|importorskip)|skip|self\.skipTest|(?:\w+\.)*SkipTest)$/;

export function readPython(root: Node): Reading {
  const bases = new Set(
    root.descendantsOfType("class_definition").flatMap((node) => basesOf(node)),
  );
  const aliases = new Map(
    assignments(root).map((node) => [field(node, "left")?.text ?? "", field(node, "right")]),
  );

  function marksIn(node: Node | undefined): Mark[] {
    const value = aliases.get(node?.text ?? "") ?? node;
    if (!value) return [];
    if (value.type === "list" || value.type === "tuple") return children(value).flatMap(markOf);
    return markOf(value);
  }

  function scope(node: Node, name: string, block: Node | undefined, marks: Mark[]): Declaration[] {
    const own = assignments(block).flatMap((assignment) => {
      const [left, right] = [field(assignment, "left")?.text, field(assignment, "right")];
      if (left === "__test__" && right?.text !== "True") return [skipMark(assignment)];
      return left === "pytestmark" ? marksIn(right) : [];
    });
    // Of two definitions with one name, only the last is run.
    const members = new Map(definitions(block).map((member) => [field(member, "name")?.text ?? "", member]));
    return [
      { node, name, isSuite: true, marks: [...marks, ...own] },
      ...[...members].flatMap(([name, member]): Declaration[] => {
        const decorators = member.parent?.type === "decorated_definition"
          ? children(member.parent).slice(0, -1).map((decorator) => children(decorator)[0])
          : [];
        const marks = decorators.flatMap(marksIn);
        const body = field(member, "body");
        if (member.type === "class_definition") {
          const isCollected = name.startsWith("Test") || bases.has(name) || basesOf(member).length > 0;
          return isCollected ? scope(member, name, body, marks) : [];
        }
        const isFixture = decorators.some((decorator) => /^(?:\w+\.)?fixture\b/.test(decorator?.text ?? ""));
        return name.startsWith("test") && !isFixture ? [{ node: member, name, body, marks }] : [];
      }),
    ];
  }

  const skips = root.descendantsOfType(["call", "raise_statement"]).flatMap((node) => {
    const callee = (field(node, "function") ?? children(node)[0])?.text ?? "";
    if (!SKIP_CALL.test(callee) || node.parent?.type === "decorator") return [];
    return [{ node, condition: callee.endsWith("importorskip") ? code(node) : undefined }];
  });
  return { declarations: scope(root, "", root, []), skips };
}

function markOf(node: Node): Mark[] {
  const name = MARKER.exec((field(node, "function") ?? node).text)?.[1];
  if (!name) {
    // `parametrize("n", [param(1, marks=skip)])` skips one row.
    return node.descendantsOfType("keyword_argument")
      .filter((argument) => /^marks\s*=.*\b(?:skip|xfail)/s.test(argument.text))
      .map((argument) => skipMark(argument, code(argument.parent ?? argument)));
  }
  const condition = children(field(node, "arguments")).find((argument) => !/^reason\s*=/.test(argument.text));
  return [skipMark(node, name !== "skip" && condition ? `${name} ${code(condition)}` : undefined)];
}

function basesOf(definition: Node): string[] {
  return children(field(definition, "superclasses")).map(({ text }) => text).filter((it) => it !== "object");
}

function assignments(block: Node | undefined): Node[] {
  return children(block).flatMap(children).filter(({ type }) => type === "assignment");
}

/** The functions and classes of a block, those under `if` and `try` included. */
function definitions(block: Node | undefined): Node[] {
  return children(block).flatMap((node) => {
    if (/^(?:function|class)_definition$/.test(node.type)) return [node];
    return /^(?:decorated_definition|block|(?:if|try|with)_statement|\w+_clause)$/.test(node.type)
      ? definitions(node)
      : [];
  });
}

const RUN_HOOK =
  /^pytest_(?:\w*collect\w*|runtest\w*|pyfunc_call|sessionfinish|report_teststatus|cmdline\w*)$/;
const ENDS_RUN = /\b(?:pytest \. (?:skip|xfail|exit|importorskip)|(?:sys|os) \. _?exit) \(/;

/** The parts of a conftest.py that decide which tests run or how they end. Plain fixtures are not among them. */
export function conftestSettings(root: Node): Record<string, string> {
  const settings: Record<string, string> = {};
  for (const statement of children(root)) {
    const text = code(statement);
    const defined = field(field(statement, "definition") ?? statement, "name")?.text;
    const isGlobal = defined === undefined || defined.startsWith("pytest_") ||
      /\bautouse = True\b/.test(text);
    const name = definitions(statement).concat(statement).map((node) => field(node, "name")?.text ?? "")
      .find((name) => RUN_HOOK.test(name)) ??
      /\bcollect_ignore(?:_glob)?\b/.exec(text)?.[0] ??
      (isGlobal && (ENDS_RUN.test(text) || /\. option \. \w+ = /.test(text))
        ? defined ?? "module"
        : undefined);
    if (name) settings[name] = `${settings[name] ?? ""}${text}\n`;
  }
  return settings;
}
