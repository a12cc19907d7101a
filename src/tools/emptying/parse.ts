// Parses a file in one of the languages whose functions can be emptied.
import { Language, type Node, Parser } from "web-tree-sitter";
import { languageOf } from "../graph/language.ts";
import { loadGrammar } from "../graph/parse/grammars.ts";
import { c } from "./c.ts";
import type { Dialect } from "./dialect.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { javascript, typescript } from "./javascript.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

const DIALECTS = { javascript, typescript, tsx: typescript, python, go, rust, java, c };

export interface Reader {
  dialect: Dialect;
  /** The nodes are freed when `use` returns. */
  parse<T>(text: string, use: (root: Node) => T): T;
}

export async function readerFor(path: string): Promise<Reader | undefined> {
  const language = /\.[ch]$/.test(path) ? "c" : languageOf(path);
  if (!language || language === "plain" || language === "manifest") return undefined;
  const parser = language === "c" ? await (cParser ??= loadC()) : (await loadGrammar(language)).parser;
  const dialect = DIALECTS[language];
  return {
    dialect,
    parse(text, use) {
      const tree = parser.parse(dialect.mask?.(text) ?? text);
      if (!tree) throw new Error(`The parser gave no tree for ${path}`);
      try {
        return use(tree.rootNode);
      } finally {
        tree.delete();
      }
    },
  };
}

let cParser: Promise<Parser> | undefined;

/** The package has no grammar for C but that of C++. Loading another first starts the runtime that all share. */
async function loadC(): Promise<Parser> {
  await loadGrammar("go");
  const wasm = await import("@vscode/tree-sitter-wasm/wasm/tree-sitter-cpp.wasm", {
    with: { type: "bytes" },
  });
  return new Parser().setLanguage(await Language.load(wasm.default));
}
