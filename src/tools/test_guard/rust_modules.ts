// A Rust file is compiled only if another declares it, so an edit to one file can drop the tests of the next.
import type { Tree } from "../../core/tree.ts";
import { fileName, folderOf, isInside, joinPath } from "../graph/paths.ts";
import type { TestCase } from "./test_cases.ts";

const CRATE_ROOT =
  /(?:^|\/)(?:lib|main|build)\.rs$|(?<!src\/(?:.*\/)?)(?:^|\/)(?:tests|examples|benches)\/[^/]+$|\/bin\/[^/]+$/;
const DECLARATION = /((?:#\[[^\]]*\]\s*)*)(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(?:r#)?(\w+)\s*;/g;

/** The attributes of each `mod name;` in a file. */
function declarations(text = ""): Map<string, string> {
  const code = text.replace(
    /"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?\*\//g,
    (it) => it.startsWith('"') ? it : "",
  );
  return new Map([...code.matchAll(DECLARATION)].map(([, attributes = "", name = ""]) => [
    /path\s*=\s*"(?:.*\/)?(\w+)\.rs"/.exec(attributes)?.[1] ?? name,
    attributes.replace(/\s/g, ""),
  ]));
}

/** The files under each module whose declaration in `file` was removed or changed. */
export function redeclaredFiles(
  file: string,
  paths: readonly string[],
  was?: string,
  now?: string,
): string[] {
  const later = declarations(now);
  return [...declarations(was)].filter(([name, attributes]) => later.get(name) !== attributes)
    .flatMap(([name]) => [joinPath(folderOf(file), name), joinPath(file.slice(0, -3), name)])
    .flatMap((stem) =>
      paths.filter((path) => path === `${stem}.rs` || (isInside(path, stem) && path.endsWith(".rs")))
    );
}

/** Leaves out the tests of Rust files that no crate takes in, and marks those that a `cfg` holds back. */
export async function compiledTests(tree: Tree, tests: TestCase[]): Promise<TestCase[]> {
  const files = [...new Set(tests.map(({ file }) => file))].filter((file) => file.endsWith(".rs"));
  if (files.length === 0) return tests;
  const sources = tree.paths.filter((path) => path.endsWith(".rs"));
  const stemOf = (file: string): string => fileName(file) === "mod.rs" ? folderOf(file) : file.slice(0, -3);
  const texts = await tree.read(
    sources.filter((path) => files.some((file) => isInside(file, folderOf(path)))),
  );
  const declared = [...texts].map(([path, text]) => ({ path, modules: declarations(text) }));

  function gates(file: string, trail: string[]): string[] | undefined {
    if (CRATE_ROOT.test(file)) return [];
    const [folder, name] = [folderOf(stemOf(file)), fileName(stemOf(file))];
    for (const { path, modules } of declared) {
      const attributes = modules.get(name);
      const isParent = folderOf(path) === folder || stemOf(path) === folder;
      const above = attributes !== undefined && isParent && !trail.includes(path) &&
        gates(path, [...trail, path]);
      if (above) return [...above, ...attributes.match(/#\[cfg\((?!test\))[^\]]*\]/g) ?? []];
    }
    return undefined;
  }
  const byFile = new Map(files.map((file) => [file, gates(file, [file])]));
  return tests.flatMap((test) => {
    if (!byFile.has(test.file)) return [test];
    const marks = byFile.get(test.file)?.map((text) => ({ kind: "skipped" as const, text, condition: text }));
    return marks ? [{ ...test, marks: [...test.marks, ...marks] }] : [];
  });
}
