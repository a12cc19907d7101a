// node:test, tape, Mocha, Jasmine, Jest, Vitest, AVA, Playwright, Deno and Bun.
import type { Node } from "web-tree-sitter";
import { field } from "../../graph/parse/syntax.ts";
import {
  children,
  code,
  type Declaration,
  enclosing,
  isString,
  type Mark,
  type Reading,
  unquoted,
} from "./reader.ts";

const TEST = /^[xf]?(?:it|test|specify)$/;
const SUITE = /^[xf]?(?:describe|suite|context)$/;
const SKIP = /^(?:skip|ignore|todo|fixme|failing|fails|x(?:it|test|specify|describe|context))$/;
const SKIP_IF = /^(?:skipIf|runIf|todoIf|failingIf|if)$/;
const FOCUS = /^(?:only|fit|fdescribe)$/;
const NEUTRAL = /^(?:each|for|concurrent|sequential|serial|parallel|shuffle|describe|suite|test|it)$/;
const RUNNER = /^(?:node:test|bun:test|tape|tap|ava|uvu|vitest|mocha|@jest\/globals|@playwright\/test)$/;
const FUNCTION = /^(?:arrow_function|function_expression|generator_function|method_definition)$/;

/** One step of a callee such as `test.skipIf(isWindows).each(rows)`. */
interface Link {
  name: string;
  args?: Node;
}

export function readJavaScript(root: Node): Reading {
  const aliases = aliasesIn(root);
  const reading: Reading = { declarations: [], skips: [] };
  const contexts: { name: string; end: number }[] = [];
  for (const call of root.descendantsOfType("call_expression")) {
    if (field(call.parent, "function")?.id === call.id) continue;
    const [first, ...rest] = linksOf(field(call, "function"), aliases);
    if (!first) continue;
    const path = [first, ...rest].map(({ name }) => name).join(".");
    const isContext = contexts.some(({ name, end }) => name === first.name && call.endIndex <= end);
    const args = children(field(call, "arguments"));
    const isNested = /^Deno\.test\b/.test(path) || (isContext && /^\w+\.(?:test|step)\b/.test(path));
    const declaration = declared(call, isNested ? [{ name: "test" }, ...rest.slice(1)] : [first, ...rest]);
    if (declaration) {
      reading.declarations.push(declaration);
      const callback = declaration.body?.parent;
      const parameter = field(callback, "parameter") ?? children(field(callback, "parameters"))[0];
      for (const name of parameter?.text.split(":")[0]?.match(/[\w$]+/g) ?? []) {
        contexts.push({ name, end: call.endIndex });
      }
    } else if (/^(?:test\.(?:skip|fixme)|(?:process|Deno)\.exit)$/.test(path)) {
      const isExit = path.endsWith("exit");
      if (isExit && (code(args[0]).replace("0", "") || isInCallbackOnly(call, reading))) continue;
      reading.skips.push({ node: call, condition: isExit ? undefined : code(args[0]) || undefined });
    } else if (path === "this.skip" || (isContext && /^(?:\w+\.)?(?:skip|todo)$/.test(path))) {
      reading.skips.push({
        node: call,
        condition: isString(args[0]) ? undefined : code(args[0]) || undefined,
      });
    }
  }
  return reading;
}

/** An exit in a hook or handler is clean-up; one at the top or in a test cuts the run short. */
function isInCallbackOnly(call: Node, { declarations }: Reading): boolean {
  const callback = enclosing(call).find(({ type }) => /function|method/.test(type));
  return !!callback && !declarations.some(({ body }) => body?.parent?.id === callback.id);
}

function declared(call: Node, links: Link[]): Declaration | undefined {
  const [head = "", ...modifiers] = links.map(({ name }) => name);
  if (!TEST.test(head) && !SUITE.test(head)) return undefined;
  if (!modifiers.every((name) => [SKIP, SKIP_IF, FOCUS, NEUTRAL].some((it) => it.test(name)))) {
    return undefined;
  }
  const args = children(field(call, "arguments"));
  const options = new Map(
    children(args.find(({ type }) => type === "object")).map((entry) => {
      const key = field(entry, "key") ?? field(entry, "name") ?? entry;
      return [unquoted(key), field(entry, "value") ?? entry];
    }),
  );
  const callback = args.find(({ type }) => FUNCTION.test(type)) ?? options.get("fn") ??
    args.slice(1).find(({ type }) => /^(?:identifier|(?:call|member)_expression)$/.test(type));
  const title = options.get("name") ?? (args[0] === callback ? field(callback, "name") : args[0]);
  if (!callback && !isString(title)) return undefined;
  const marks = links.flatMap(({ name, args }) => markFor(name, [head, ...modifiers].join("."), args));
  for (const [key, value] of options) {
    if (/^(?:false|undefined|null)$/.test(value.text)) continue;
    const isPlain = value.type === "true" || isString(value);
    const found = markFor(key, `${key}: ${value.text}`);
    marks.push(...found.map((mark) => isPlain ? mark : { ...mark, condition: code(value) }));
  }
  return {
    node: call,
    name: title ? unquoted(title) : "(unnamed)",
    body: field(callback, "body") ?? callback,
    isSuite: links.some(({ name }) => SUITE.test(name)),
    isGenerated: !isString(title) || modifiers.includes("each") || modifiers.includes("for"),
    marks,
  };
}

function markFor(name: string, text: string, args?: Node): Mark[] {
  if (FOCUS.test(name)) return [{ kind: "focused", text }];
  if (SKIP_IF.test(name)) return [{ kind: "skipped", text, condition: `${name} ${code(args)}` }];
  return SKIP.test(name) ? [{ kind: "skipped", text }] : [];
}

function linksOf(node: Node | undefined, aliases: ReadonlyMap<string, Link[]>): Link[] {
  if (!node) return [];
  if (node.type === "identifier" || node.type === "this") {
    return aliases.get(node.text) ?? [{ name: node.text }];
  }
  if (node.type === "parenthesized_expression") return linksOf(children(node)[0], aliases);
  if (node.type === "ternary_expression") {
    // `(isWindows ? it.skip : it)(…)`
    const [condition, ...branches] = children(node);
    const links = branches.flatMap((branch) => linksOf(branch, aliases));
    const isSkipping = links.some(({ name }) => SKIP.test(name));
    return isSkipping
      ? [...links.filter(({ name }) => !SKIP.test(name)), { name: "if", args: condition }]
      : links;
  }
  const inner = linksOf(field(node, "object") ?? field(node, "function"), aliases);
  const last = inner.at(-1);
  if (!last) return [];
  if (node.type === "call_expression") {
    return [...inner.slice(0, -1), { ...last, args: field(node, "arguments") }];
  }
  const member = field(node, "property") ?? field(node, "index");
  return member ? [...inner, { name: unquoted(member) }] : [];
}

/** Other names for a runner's functions: `import check from "tape"`, `const maybe = it.skip`. */
function aliasesIn(root: Node): Map<string, Link[]> {
  const aliases = new Map<string, Link[]>();
  for (const node of root.descendantsOfType(["import_statement", "variable_declarator"])) {
    const value = field(node, "value");
    const isRequire = field(value, "function")?.text === "require";
    const source = isRequire ? children(field(value, "arguments"))[0] : field(node, "source");
    const name = field(node, "name") ?? children(children(node)[0])[0];
    if (source && RUNNER.test(unquoted(source))) {
      if (name?.type === "identifier") aliases.set(name.text, [{ name: "test" }]);
      for (const pair of node.descendantsOfType(["import_specifier", "pair_pattern"])) {
        const [original, alias] = children(pair);
        if (original && alias) aliases.set(alias.text, [{ name: original.text }]);
      }
    } else if (name && value) {
      const links = linksOf(value, aliases).filter((link) => link.name !== "extend");
      const head = links[0]?.name ?? "";
      if (TEST.test(head) || SUITE.test(head)) aliases.set(name.text, links);
    }
  }
  return aliases;
}
