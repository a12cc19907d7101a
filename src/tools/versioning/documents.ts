// Manifests as data, and the places of their values, so that an edit leaves every other byte alone.
import { findNodeAtLocation, parse, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { HarnessError, messageOf } from "../../core/error.ts";

export type Path = readonly (string | number)[];

/** A piece of a file's text, without any quotes around it. */
export interface Site {
  start: number;
  value: string;
}

export interface Document {
  data: unknown;
  /** The string at `path`, if there is one. */
  site(path: Path): Site | undefined;
}

/** Reads JSON, with comments or without, or else TOML. */
export function readDocument(file: string, source: string): Document {
  // A space keeps the offsets true.
  const text = source.replace(/^\uFEFF/, " ");
  try {
    return /\.jsonc?$/.test(file) ? jsonDocument(text) : tomlDocument(text);
  } catch (cause) {
    throw new HarnessError("operational", `Cannot read ${file}: ${messageOf(cause)}`, {
      cause,
      hint: `Correct the syntax of ${file}, then run the command again`,
    });
  }
}

function jsonDocument(text: string): Document {
  const errors: ParseError[] = [];
  const data: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new Error(`${printParseErrorCode(errors[0].error)} on line ${line}`);
  }
  const root = parseTree(text);
  return {
    data,
    site(path) {
      const node = root && findNodeAtLocation(root, [...path]);
      if (node?.type !== "string") return undefined;
      return { start: node.offset + 1, value: text.slice(node.offset + 1, node.offset + node.length - 1) };
    },
  };
}

function tomlDocument(text: string): Document {
  const program = parseTOML(text, { tomlVersion: "1.1" });
  const sites = new Map<string, Site>();
  function visit(node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode, path: Path): void {
    if (node.type === "TOMLTable") node.body.forEach((entry) => visit(entry, node.resolvedKey));
    else if (node.type === "TOMLKeyValue") visit(node.value, [...path, ...getStaticTOMLValue(node.key)]);
    else if (node.type === "TOMLInlineTable") node.body.forEach((entry) => visit(entry, path));
    else if (node.type === "TOMLArray") node.elements.forEach((item, index) => visit(item, [...path, index]));
    else if (node.kind === "string" && !node.multiline) {
      const [start, end] = node.range;
      sites.set(path.join("\0"), { start: start + 1, value: text.slice(start + 1, end - 1) });
    }
  }
  for (const node of program.body[0].body) visit(node, []);
  return { data: getStaticTOMLValue(program), site: (path) => sites.get(path.join("\0")) };
}

/** The first group of the first match. The pattern needs the `d` flag. */
export function siteOf(text: string, pattern: RegExp): Site | undefined {
  const match = pattern.exec(text.replace(/^\uFEFF/, "\n"));
  const start = match?.indices?.[1]?.[0];
  return start === undefined ? undefined : { start, value: match?.[1] ?? "" };
}

export function replaceSites(text: string, changes: readonly [Site, string][]): string {
  return changes.toSorted(([a], [b]) => b.start - a.start).reduce(
    (result, [{ start, value }, next]) => result.slice(0, start) + next + result.slice(start + value.length),
    text,
  );
}
