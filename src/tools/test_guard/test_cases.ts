// The tests of one file, each with the marks that apply to it.
import type { Node } from "web-tree-sitter";
import { HarnessError } from "../../core/error.ts";
import { normalizeText } from "../../core/text.ts";
import { type Grammar, languageOf } from "../graph/language.ts";
import { field } from "../graph/parse/syntax.ts";
import { readGo } from "./languages/go.ts";
import { readJava } from "./languages/java.ts";
import { readJavaScript } from "./languages/javascript.ts";
import { readPython } from "./languages/python.ts";
import {
  children,
  code,
  type Declaration,
  enclosing,
  isString,
  type Mark,
  type Reading,
  skipMark,
  tokens,
  unquoted,
} from "./languages/reader.ts";
import { readRust } from "./languages/rust.ts";

export interface TestCase {
  file: string;
  /** Its own name, and the same after those of its suites. */
  name: string;
  fullName: string;
  /** The tokens of the part of its body that can run. */
  body: string[];
  marks: Mark[];
  /** For a test that is generated from a table, the strings that may be the names of its rows. */
  rows?: ReadonlySet<string>;
}

const READERS: Record<Grammar, (root: Node) => Reading> = {
  javascript: readJavaScript,
  typescript: readJavaScript,
  tsx: readJavaScript,
  python: readPython,
  go: readGo,
  rust: readRust,
  java: readJava,
};

/** The name of the one test in a script that asserts without a runner's functions. */
export const WHOLE_FILE = "(whole file)";

const PARSE_TIMEOUT_MS = 20_000;
const NAMED_FUNCTION = /^(?:function|method)_(?:declaration|definition)$/;
const SET_UP = /^(?:async)?set_?up|^init$|^TestMain$/i;

export async function withSyntax<T>(
  file: string,
  grammar: Grammar,
  text: string,
  read: (root: Node) => T,
): Promise<T> {
  const { loadGrammar } = await import("../graph/parse/grammars.ts");
  const { parser } = await loadGrammar(grammar);
  const deadline = performance.now() + PARSE_TIMEOUT_MS;
  const tree = parser.parse(normalizeText(text), null, {
    progressCallback: () => performance.now() > deadline,
  });
  if (!tree) {
    parser.reset();
    throw new HarnessError("operational", `Cannot read the tests in ${file}: parsing takes too long`, {
      hint: "If the file is data, move it to a folder named fixtures or testdata",
    });
  }
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export async function testCases(file: string, text: string): Promise<TestCase[]> {
  const grammar = languageOf(file);
  if (!grammar || grammar === "plain" || grammar === "manifest") return [];
  if (grammar === "rust" && !/#\s*\[[^\]]*(?:test|quickcheck)/.test(text)) return [];
  return await withSyntax(file, grammar, text, (root) => {
    const reading = READERS[grammar](root);
    if (reading.declarations.length > 0 || !/[._-](?:test|spec)\.[cm]?[jt]sx?$/.test(file)) {
      return assemble(file, root, reading);
    }
    const body = tokens(root);
    return body.includes("assert") ? [{ file, name: WHOLE_FILE, fullName: WHOLE_FILE, body, marks: [] }] : [];
  });
}

function assemble(file: string, root: Node, { declarations, skips }: Reading): TestCase[] {
  const byNode = new Map(declarations.map((declaration) => [declaration.node.id, declaration]));
  const placed = skips.map(({ node, condition }) => {
    const around = enclosing(node);
    const scope = around.find((outer) => byNode.has(outer.id) || isHelper(outer)) ?? root;
    const conditions = [...conditionsIn(around.slice(0, around.indexOf(scope))), condition ?? ""];
    const helper = byNode.has(scope.id) ? undefined : field(scope, "name")?.text;
    return { scope, helper, mark: skipMark(node, conditions.join(" ").trim() || undefined) };
  });
  const rows = declarations.some(({ isGenerated }) => isGenerated) ? tableStrings(root) : undefined;

  // An empty suite matters only if it takes the focus from the rest.
  const isCase = ({ isSuite, body, marks }: Declaration): boolean =>
    !isSuite || (statements(body).length === 0 && marks.some(({ kind }) => kind === "focused"));
  return declarations.filter(isCase).flatMap(({ node, name, body, isGenerated }) => {
    const around = [node, ...enclosing(node)];
    if (around.slice(1).some((outer) => !byNode.has(outer.id) && isNeverCalled(outer, root))) return [];
    const chain = around.flatMap((outer) => byNode.get(outer.id) ?? []).reverse();
    const running = statements(body).flatMap(tokens);
    const mentioned = [...running, ...tokens(field(node, "parameters"))];
    const marks = [
      ...chain.flatMap((declaration) => declaration.marks),
      ...conditionsIn(around).map((condition): Mark => ({
        kind: "skipped",
        text: `if ${condition}`,
        condition,
      })),
      ...placed.filter(({ scope, helper }) =>
        helper ? mentioned.includes(helper) : around.some(({ id }) => id === scope.id)
      ).map(({ mark }) => mark),
    ];
    const fullName = chain.map((declaration) => declaration.name).filter(Boolean).join(" > ");
    return [{ file, name, fullName, body: running, marks, rows: isGenerated ? rows : undefined }];
  });
}

/** A function whose skip applies to the tests that use it, and not to all around it. */
function isHelper(node: Node): boolean {
  if (!NAMED_FUNCTION.test(node.type) || SET_UP.test(field(node, "name")?.text ?? "")) return false;
  const head = node.parent?.type === "decorated_definition" ? node.parent : children(node)[0];
  return !/\bautouse = True\b|@ Before/.test(code(head));
}

function isNeverCalled(node: Node, root: Node): boolean {
  if (node.type !== "function_declaration" || node.parent?.type === "export_statement") return false;
  const name = field(node, "name")?.text ?? "";
  return !/^[A-Z]/.test(name) && root.text.split(name).length === 2;
}

function conditionsIn(nodes: Node[]): string[] {
  return nodes.flatMap((node) => {
    if (node.type === "if_statement") return [code(field(node, "condition"))];
    return /^(?:except|catch)_clause$|_case$/.test(node.type) ? [node.type] : [];
  });
}

/** The statements of a body up to its first bare `return`, without docstrings and placeholders. */
function statements(body: Node | undefined): Node[] {
  if (!body) return [];
  if (!/block$/.test(body.type)) return [body];
  const all = children(body).flatMap((node) => node.type === "statement_list" ? children(node) : [node]);
  const end = all.findIndex(({ text }) => /^return\s*;?$/.test(text));
  return all.slice(0, end < 0 ? undefined : end).filter((node) =>
    !/^(?:pass|\.\.\.|(?:\w+\.end\(\))?;?)$/.test(node.text) &&
    !(node.type === "expression_statement" && isString(children(node)[0]))
  );
}

function tableStrings(root: Node): Set<string> {
  const tables = root.descendantsOfType(["array", "object", "literal_value"]);
  const strings = tables.flatMap((table) =>
    table.descendantsOfType(["string", "interpreted_string_literal"])
  );
  return new Set(strings.map(unquoted));
}
