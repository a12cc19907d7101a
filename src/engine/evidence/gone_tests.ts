// Finds the tests that passed before and no longer run, unless their name or all their inputs live on in one that does.
import type { Dispute } from "../../core/events.ts";
import { isTestFile } from "../../core/test_files.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import type { TestResult } from "../../exec/test_runners/test_runner.ts";
import { textsOf } from "./proof_trees.ts";
import { idOf } from "./run_tests.ts";
import { bodyOf, leafOf } from "./test_source.ts";

export type ChangedTest = Pick<Dispute, "test" | "files" | "outcome">;

interface Reports {
  /** By check. If `wasRun`, these are the base's tests on the new code. */
  before: Map<string, TestResult[]>;
  after: Map<string, TestResult[]>;
  wasRun: boolean;
}

const LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?<![\w.])\d[\w.]*/g;

export async function goneTests(
  snapshots: Snapshots,
  { base, own }: { base: string; own: string },
  { before, after, wasRun }: Reports,
): Promise<ChangedTest[]> {
  const changed = (await snapshots.changes(base, own)).filter(({ path }) =>
    isTestFile(path) || path.endsWith(".rs")
  );
  const paths = changed.map(({ path }) => path);
  const [old, now] = [[...before.values()].flat(), [...after.values()].flat()];
  const running = now.filter(({ status }) => status !== "skipped");
  const [oldIds, ids] = [new Set(old.map(idOf)), new Set(running.map(idOf))];
  const fresh = running.filter((test) => !oldIds.has(idOf(test)));
  const missing = old.filter((test) => test.status === "passed" && !ids.has(idOf(test)));
  const deleted = after.size > 0 ? [] : changed.filter(({ mode }) => mode === "000000");
  if (missing.length + deleted.length === 0) return [];

  const [was, is] = [await textsOf(snapshots, base, paths), await textsOf(snapshots, own, paths)];
  const inputs = new Set(
    [...is].filter(([path]) => after.size === 0 || fresh.some(({ file }) => (file ?? path) === path)).flatMap(
      ([, text]) => literalsIn(text),
    ),
  );
  const livesOn = (body: string): boolean =>
    wasRun && (after.size === 0 ? is.size > 0 : fresh.length > 0) &&
    literalsIn(body).every((literal) => inputs.has(literal));
  const count = (tests: TestResult[], file?: string): number =>
    tests.filter((test) => test.file === file && test.status !== "skipped").length;

  const gone = missing.filter((test) => {
    if (now.some((other) => idOf(other) === idOf(test))) return true;
    if (fresh.some(({ name }) => leafOf(name) === leafOf(test.name))) return false;
    const text = test.file
      ? was.get(test.file)
      : [...was.values()].find((each) => each.includes(leafOf(test.name)));
    // A name can come from data, or from the clock.
    if (text === undefined) return count(running, test.file) < count(old, test.file);
    return !livesOn(bodyOf(text, leafOf(test.name)));
  });
  return [
    ...gone.map(({ name, file }) => ({
      test: name,
      files: file ? [file] : paths,
      outcome: "passed on the base, and no longer runs",
    })),
    ...deleted.filter(({ path }) => isTestFile(path) && !livesOn(was.get(path) ?? "")).map(({ path }) => ({
      test: path,
      files: [path],
      outcome: "was deleted",
    })),
  ];
}

function literalsIn(text: string): string[] {
  return (text.match(LITERAL) ?? []).map((literal) => literal.replace(/^["'`]|["'`]$/g, ""));
}
