// Turns a syntax tree into an outline, given a table of what matters in its language.
import type { Node } from "web-tree-sitter";
import { oneLine } from "../../../core/text.ts";
import type { Definition, DefinitionKind, Import, Outline } from "../outline.ts";

export interface Declared {
  kind: DefinitionKind;
  name: Node | null | undefined;
  owner?: string;
  /** Set for a node that only lends its name to the definitions inside it, as Rust's `impl` does. */
  isScopeOnly?: boolean;
}

export interface Collector {
  addImport(node: Node, found: Omit<Import, "line">): void;
  mention(node: Node, name: string): void;
  setPackage(name: string): void;
}

/** Each table is keyed by node type. */
export interface Syntax {
  /** Rewrites what the grammar would misread, keeping every line in its place. */
  prepare?(source: string): string;
  /** A kind alone stands for a node whose `name` field names it. */
  definitions: Record<string, DefinitionKind | ((node: Node) => Declared | undefined)>;
  /** The field that holds the callee. */
  calls: Record<string, string>;
  links: Record<string, (node: Node, collector: Collector) => void>;
  /** Imports that the tree does not show. */
  hiddenImports?(root: Node, source: string, found: Import[]): Import[];
}

const SIGNATURE_LENGTH = 140;
const COMMENT = /\/\*[^]*?\*\/|\s(\/\/|#) .*/g;

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

export function outlineTree(root: Node, source: string, syntax: Syntax): Omit<Outline, "links"> & Found {
  const found: Found = { imports: [] };
  const mentions = new Map<string, number>();
  const collector: Collector = {
    addImport: (node, rest) => found.imports.push({ ...rest, line: lineOf(node) }),
    mention: (node, name) => mentions.has(name) || mentions.set(name, lineOf(node)),
    setPackage: (name) => found.package = name,
  };
  const definitions: Definition[] = [];
  const open: { end: number; definition: Definition; called: Set<string> }[] = [];
  const close = (): void => {
    const done = open.pop();
    if (done) done.definition.calls = [...done.called];
  };
  // One native walk is several times quicker than compiling and running a tree-sitter query.
  const types = Object.keys({ ...syntax.definitions, ...syntax.calls, ...syntax.links });
  for (const node of root.descendantsOfType(types)) {
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) close();
    const around = open.at(-1)?.definition;
    const type = node.type;
    syntax.links[type]?.(node, collector);

    const calleeField = syntax.calls[type];
    const callee = around && calleeField && lastName(field(node, calleeField), source);
    if (callee) open.at(-1)?.called.add(callee);

    const rule = syntax.definitions[type];
    if (!rule || around?.kind === "function" || around?.kind === "method") continue;
    const declared = typeof rule === "string" ? { kind: rule, name: field(node, "name") } : rule(node);
    if (!declared?.name) continue;
    const definition = define(node, declared, declared.name, around, source);
    if (!declared.isScopeOnly) definitions.push(definition);
    open.push({ end: node.endIndex, definition, called: new Set() });
  }
  while (open.length > 0) close();
  found.imports.push(...syntax.hiddenImports?.(root, source, found.imports) ?? []);
  return { ...found, ...(mentions.size > 0 && { mentions: [...mentions] }), definitions };
}

type Found = Pick<Outline["links"], "imports" | "package" | "mentions">;

function define(
  node: Node,
  declared: Declared,
  name: Node,
  around: Definition | undefined,
  source: string,
): Definition {
  const owner = declared.owner ?? around?.name;
  const isMember = owner !== undefined && around?.kind !== "module";
  // Starting at the name's line takes in `export` and leaves out annotations.
  const start = Math.max(name.startIndex - name.startPosition.column, name.startIndex - 60);
  const body = field(node, "body") ?? field(field(node, "value"), "body");
  const head = source.slice(start, Math.min(body?.startIndex ?? node.endIndex, start + 4 * SIGNATURE_LENGTH));
  const signature = oneLine(
    body ? head.replace(COMMENT, "") : head.split("\n", 1)[0] ?? "",
    SIGNATURE_LENGTH,
  );
  return {
    name: name.text.slice(0, SIGNATURE_LENGTH).replace(/\s+/g, " "),
    kind: declared.kind === "function" && isMember ? "method" : declared.kind,
    ...(owner && { owner }),
    line: lineOf(name),
    endLine: node.endPosition.row + 1,
    signature: signature.replace(/(\s*(=>|[{[(:;=]))+$/, "").replace(/(?<=\() |,? (?=\))/g, ""),
    calls: [],
  };
}

function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

/** `send` for `this.queue.send`, and `List` for `List<String>`. */
function lastName(callee: Node | undefined, source: string): string | undefined {
  const tail = callee ? source.slice(Math.max(callee.startIndex, callee.endIndex - 80), callee.endIndex) : "";
  return /[\p{L}\p{N}_$]+(?=(?:::)?<[^()]*>$|$)/u.exec(tail)?.[0];
}
