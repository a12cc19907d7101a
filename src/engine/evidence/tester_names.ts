// A name that the tester and a developer have both chosen is no clash: the tester's gives way.
import { basename, dirname, join } from "node:path";
import type { TesterFiles } from "../../core/events.ts";
import type { Tree } from "../../core/tree.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";

/** The tester's files under names that the developers' `tree` has not taken, and the name that each had. */
export async function clearOf(
  snapshots: Snapshots,
  tree: string,
  { files, proofs }: TesterFiles,
): Promise<{ tests: TesterFiles; original: Map<string, string> }> {
  const theirs = await snapshots.tree(tree);
  // Pytest wants each name once, whatever the folder.
  const isTaken = (path: string): boolean =>
    theirs.paths.some((other) =>
      other === path || /\/?test_[^/]*\.py$/.test(path) && basename(other) === basename(path)
    );
  const names = new Map<string, string>();
  const moved: TesterFiles["files"] = [];
  for (const file of files) {
    let path = file.path;
    const isOwnName = proofs.some(({ tests }) => tests.includes(path));
    while (isOwnName && isTaken(path)) path = renamed(path);
    // A helper or a fixture is found by its name, so the developers' has to serve.
    if (isTaken(path)) continue;
    names.set(file.path, path);
    moved.push({ ...file, path, object: await withOwnNames(snapshots, theirs, file, path) });
  }
  const rename = (words: string[]): string[] => words.map((word) => names.get(word) ?? word);
  return {
    tests: {
      files: moved,
      proofs: proofs.map((proof) => ({ ...proof, tests: rename(proof.tests), args: rename(proof.args) })),
    },
    original: new Map([...names].map(([from, to]) => [to, from])),
  };
}

/** Keeps whatever a runner knows a test file by. */
function renamed(path: string): string {
  const name = basename(path);
  const other = /^[A-Z]/.test(name)
    ? name.replace(/(?=(?:Tests?|IT)?\.\w+$)/, "Acceptance")
    : name.replace(/(?=(?:[._-](?:test|spec))?\.\w+$)/, name.includes("-") ? "-acceptance" : "_acceptance");
  return join(dirname(path), other);
}

/** Java names a class after its file, and Go's test files share the names of their folder. */
async function withOwnNames(
  snapshots: Snapshots,
  theirs: Tree,
  file: TesterFiles["files"][number],
  path: string,
): Promise<string> {
  const stem = (name: string): string => basename(name).replace(/\.\w+$/, "");
  const siblings = path.endsWith(".go")
    ? theirs.paths.filter((other) => other.endsWith("_test.go") && dirname(other) === dirname(path))
    : [];
  const isClass = path !== file.path && /\.(?:java|kt|cs)$/.test(path);
  if (siblings.length === 0 && !isClass) return file.object;
  const declared = (text: string): string[] =>
    [...text.matchAll(/^(?:func|type|var|const) (\w+)/gm)].map(([, name = ""]) => name);
  const taken = new Set([...(await theirs.read(siblings)).values()].flatMap(declared));
  const text = `${await snapshots.git(["cat-file", "blob", file.object])}\n`;
  const clashes = new Map(
    isClass
      ? [[stem(file.path), stem(path)]]
      : declared(text).filter((name) => taken.has(name)).map((name) => [name, `${name}Acceptance`]),
  );
  if (clashes.size === 0) return file.object;
  return await snapshots.git(["hash-object", "-w", "--stdin"], {
    input: text.replace(/\w+/g, (word) => clashes.get(word) ?? word),
  });
}
