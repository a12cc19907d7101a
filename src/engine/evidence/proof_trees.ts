// The trees on which tests are tried: one side's code under the other's tests, and the change with its functions emptied.
import { declaresDependencies } from "../../core/footprint.ts";
import { isTestSide, isToolSettings } from "../../core/test_files.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";

const HAS_FUNCTIONS = /\.(?:[cm]?[jt]sx?|py|go|rs|java|[ch])$/;

interface Sides {
  /** Tests that their paths do not give away. */
  named?: string[];
  /** Brings the manifests and tool settings too, or a test would fail for want of those. */
  dependencies?: boolean;
}

/** The code of `tree` with the tests, helpers and fixtures of `other`, those inside source files included. */
export async function withTestsOf(
  snapshots: Snapshots,
  tree: string,
  other: string,
  { named = [], dependencies }: Sides,
): Promise<string> {
  const changes = await snapshots.changes(tree, other);
  const goes = (path: string): boolean =>
    isTests(path, named) || dependencies === true && (declaresDependencies(path) || isToolSettings(path));
  const laid = await snapshots.overlay(tree, changes.filter(({ path }) => goes(path)));
  const mixed = changes.filter(({ path, added }) => path.endsWith(".rs") && !goes(path) && !added).map((
    { path },
  ) => path);
  if (mixed.length === 0) return laid;

  const { withInlineTestsOf } = await import("../../tools/emptying/inline_tests.ts");
  const [code, tests] = [await textsOf(snapshots, tree, mixed), await textsOf(snapshots, other, mixed)];
  const edits = new Map<string, string>();
  for (const [path, text] of code) {
    edits.set(path, await withInlineTestsOf(path, text, tests.get(path) ?? "") ?? text);
  }
  return await snapshots.edit(laid, edits);
}

/** None if there is nothing to empty. The second leaves alone what may keep the first from building. */
export async function emptiedTrees(
  snapshots: Snapshots,
  { base, changeset }: { base: string; changeset: string },
  named: string[],
): Promise<string[]> {
  const paths = (await snapshots.changes(base, changeset)).map(({ path }) => path)
    .filter((path) => HAS_FUNCTIONS.test(path) && !isTests(path, named) && !isToolSettings(path));
  if (paths.length === 0) return [];
  const { applyEmptyings, findEmptyings } = await import("../../tools/emptying/empty_changed.ts");
  const before = await textsOf(snapshots, base, paths);
  const [all, safe] = [new Map<string, string>(), new Map<string, string>()];
  for (const [path, text] of await textsOf(snapshots, changeset, paths)) {
    const emptyings = await findEmptyings(path, before.get(path), text);
    const harmless = emptyings.filter(({ mayBreak }) => !mayBreak);
    if (emptyings.length > 0) all.set(path, applyEmptyings(text, emptyings));
    if (harmless.length > 0) safe.set(path, applyEmptyings(text, harmless));
  }
  const trees = await Promise.all(
    [all, safe].filter(({ size }) => size > 0).map((edits) => snapshots.edit(changeset, edits)),
  );
  return [...new Set(trees)];
}

export async function textsOf(
  snapshots: Snapshots,
  tree: string,
  paths: string[],
): Promise<Map<string, string>> {
  return paths.length > 0 ? await (await snapshots.tree(tree)).read(paths) : new Map();
}

/** A proof that names a source file, or a folder of them, does not make that code a test. */
function isTests(path: string, named: string[]): boolean {
  return isTestSide(path) || named.includes(path) && !path.endsWith(".rs");
}
