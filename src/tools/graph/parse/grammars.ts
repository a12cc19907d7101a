// The grammars, each in a chunk of its own so that only those in use are loaded.
import { Language, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "bytes" };
import type { Grammar } from "../language.ts";
import { memoize } from "../../../core/memoize.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import type { Syntax } from "./syntax.ts";
import { typescript } from "./typescript.ts";

const GRAMMARS: Record<Grammar, [Syntax, () => Promise<{ default: Uint8Array }>]> = {
  typescript: [
    typescript,
    () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm", { with: { type: "bytes" } }),
  ],
  tsx: [
    typescript,
    () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm", { with: { type: "bytes" } }),
  ],
  javascript: [
    typescript,
    () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm", { with: { type: "bytes" } }),
  ],
  python: [
    python,
    () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm", { with: { type: "bytes" } }),
  ],
  go: [go, () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm", { with: { type: "bytes" } })],
  rust: [
    rust,
    () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm", { with: { type: "bytes" } }),
  ],
  java: [
    java,
    () => import("@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm", { with: { type: "bytes" } }),
  ],
};

let started: Promise<void> | undefined;

export const loadGrammar = memoize(async (grammar: Grammar): Promise<{ parser: Parser; syntax: Syntax }> => {
  const [syntax, load] = GRAMMARS[grammar];
  const [wasm] = await Promise.all([load(), started ??= Parser.init({ wasmBinary: runtime })]);
  const language = await Language.load(wasm.default);
  return { parser: new Parser().setLanguage(language), syntax };
});
