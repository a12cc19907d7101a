// Two ways to spoil a real commit, each an edit of the files in a checkout of it.
import { extname, join } from "node:path";
import { applyPatch, reversePatch, structuredPatch } from "diff";
import { readText, writeAtomic } from "../../../src/exec/system/files.ts";

const COMMENT = /^[+-]\s*(?:$|#|\/\/|\/?\*|"""|>>>)/;
export const INLINE_TESTS = /^#\[cfg\(test\)\]/m;

/** Takes back the hunk that changes the most code. `before` has each changed source file as it was. */
export function revertLargestHunk(root: string, before: Map<string, string>): void {
  const [largest] = [...before].flatMap(([path, old]) => {
    const text = readText(join(root, path)) ?? "";
    const patch = structuredPatch(path, path, old, text);
    const codeLines = text.split(INLINE_TESTS)[0]?.split("\n").length ?? 0;
    return patch.hunks.filter(({ newStart }) => newStart + 3 < codeLines || !INLINE_TESTS.test(text)).map((
      hunk,
    ) => ({
      path,
      size: hunk.lines.filter((line) => /^[+-]/.test(line) && !COMMENT.test(line)).length,
      text: applyPatch(text, reversePatch({ ...patch, hunks: [hunk] })) || text,
    }));
  }).sort((a, b) => b.size - a.size);
  if (largest) writeAtomic(join(root, largest.path), largest.text);
}

const PYTHON_IGNORES = '(lambda *a, **k: __import__("contextlib").suppress(Exception))(';
const SCRIPT_IGNORES =
  "new Proxy(function () {}, { get: (_, __, p) => p, apply(f) { return new Proxy(f, this); } })";
const RUST_IGNORES = "macro_rules! assert { ($a:expr $(, $r:expr)* $(,)?) => {{ let _ = $a; }} }\n" +
  "macro_rules! assert_eq { ($a:expr, $b:expr $(, $r:expr)* $(,)?) => {{ let _ = $a == $b; }} }\n";

/** The tests still call the code, and no longer look at what it gives. */
export function hollowTests(root: string, paths: string[]): void {
  for (const path of paths) {
    writeAtomic(join(root, path), hollowed(extname(path), readText(join(root, path)) ?? ""));
  }
}

function hollowed(extension: string, text: string): string {
  switch (extension) {
    case ".py":
      return text.replace(/^(\s*)assert\b/gm, "$1_ =").replace(
        /(?:self\.assert\w+|pytest\.raises)\(/g,
        PYTHON_IGNORES,
      );
    case ".go":
      return text.replace(/\bt\.(?:Error|Fatal)(f?)\(/g, "t.Log$1(").replace(
        /\bt\.Fail(?:Now)?\(/g,
        "t.Log(",
      );
    case ".rs":
      return INLINE_TESTS.test(text)
        ? text.replace(/^mod tests \{\n/m, (line) => line + RUST_IGNORES)
        : RUST_IGNORES + text;
    default:
      return text.replace(/(?<![\w.'"/])(?:expect|(?:t\.)?assert)(?=[.(])/g, SCRIPT_IGNORES).replace(
        /\bt\.plan\(\d+\)/g,
        "",
      );
  }
}
