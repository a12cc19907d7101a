// A proof holds if one of its tests depends on what the change does: it passes twice on the change, fails on the
// base, and fails again once the changed functions are emptied.
import type { Proof } from "../../core/chain.ts";
import type { ProofResult } from "../../core/events.ts";
import { type Check, checksOf } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { shellWord } from "../../core/text.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import type { TestResult } from "../../exec/test_runners/test_runner.ts";
import type { Clone } from "../workspaces/clone.ts";
import { withoutOthers } from "../workspaces/turns.ts";
import { emptiedTrees, textsOf, withTestsOf } from "./proof_trees.ts";
import { hasFailed, idOf, runTests, type TestRun } from "./run_tests.ts";
import { bodyOf, leafOf, onlyCrashed } from "./test_source.ts";

export interface Tried {
  proof: Proof;
  result: ProofResult;
  /** Its tests that fail on the change in both runs. */
  failing: TestResult[];
  /** It passes on the change and fails on the base, whatever emptying shows. */
  isSound: boolean;
}

interface Candidate extends Tried {
  check: Check;
  files: string[];
  /** The tests that have met every demand so far. */
  standing: TestResult[];
  seconds: number;
}

const KEPT_OUTPUT = 2000;
const NOT_STARTED = [126, 127];
const DOES_NOT_BUILD =
  /\berror(?:\[\w+\]| TS\d+)?: (?!.*\b(?:assert|expect|test failed))|undefined reference|SyntaxError|cannot find symbol/;

/** `known` holds the results of the base's own tests on the base. */
export async function tryProofs(
  room: Clone,
  proofs: Proof[],
  trees: { base: string; changeset: string },
  known: TestResult[] = [],
): Promise<Tried[]> {
  if (proofs.length === 0) return [];
  const { base, changeset } = trees;
  const { snapshots, project } = room.owner;
  const checks = checksOf(room.owner.facts());
  const pathsIn = async (tree: string): Promise<string[]> =>
    (await snapshots.listing(tree)).map(({ path }) => path);
  const [before, after] = [await pathsIn(base), await pathsIn(changeset)];
  // A clash with another check would look like a failure for want of the change.
  using _turn = await withoutOthers(project, "checks");
  const bench = new Bench(room, checks);

  const all = proofs.map((proof): Candidate => {
    const check = checks.find(({ name }) => name === proof.check) ??
      { name: proof.check, command: "false", timeout: 1 };
    const { criteria, kind, tests, args } = proof;
    const command = [check.command, ...args.map(shellWord)].join(" ");
    const old = kind === "preserved" ? before.filter((path) => covers(tests, path)) : [];
    const files = old.length > 0 ? old : after.filter((path) => covers(tests, path));
    const result = {
      criteria,
      kind,
      command,
      tests,
      check: check.name,
      args,
      proven: true,
      outcome: "",
      output: "",
    };
    return { proof, check, files, result, failing: [], standing: [], isSound: false, seconds: 0 };
  });
  const live = (kind: Proof["kind"]): Candidate[] =>
    all.filter(({ proof, result }) => result.proven && proof.kind === kind);
  for (const each of all) {
    if (each.files.length === 0) refute(each, `cannot find ${each.proof.tests.join(", ")}`);
  }
  const named = proofs.flatMap(({ tests }) => tests);

  for (const each of live("new")) await passesTwice(bench, each, changeset, known);
  if (live("new").length > 0) {
    const withNewTests = await withTestsOf(snapshots, base, changeset, { named, dependencies: true });
    for (const each of live("new")) {
      await failsOnBase(bench, each, withNewTests, await untouched(snapshots, trees, each, known));
    }
  }
  if (live("new").length > 0) {
    await failEmptied(bench, live("new"), await emptiedTrees(snapshots, trees, named));
  }
  for (const each of live("preserved")) {
    const isOld = before.includes(each.files[0] ?? "");
    // A file that also tests the new code may not even load on the base, so an old one is run as it was.
    const sides = isOld
      ? [await withTestsOf(snapshots, changeset, base, { named }), base]
      : [changeset, await withTestsOf(snapshots, base, changeset, { named, dependencies: true })];
    await passesOnBoth(bench, each, sides, isOld ? undefined : known);
  }
  for (const { result, standing: [test] } of all) if (result.proven && test?.name) result.test = test.name;
  return all;
}

async function passesTwice(bench: Bench, each: Candidate, tree: string, known: TestResult[]): Promise<void> {
  const [first, second] = [await bench.run(tree, each), await bench.run(tree, each, { again: true })];
  const isFresh = (test: TestResult): boolean => statusIn(known, test) !== "passed";
  // On a red base, a neighbour that still fails says nothing against a test that the change has added or mended.
  const mayFail = (test: TestResult): boolean =>
    test.status === "failed" && statusIn(known, test) === "failed" &&
    resultsOf(first, each).some((other) => other.status === "passed" && isFresh(other));
  const [one = [], two = []] = [first, second].map((run) =>
    resultsOf(run, each).filter((test) => !mayFail(test))
  );
  each.seconds = first.seconds;
  each.failing = one.filter((test) => hasFailed(test) && two.some(hasFailed));
  each.standing = one.filter((test) => test.status === "passed" && statusIn(two, test) === "passed");
  if (each.failing.length > 0) refute(each, "fails on the change", first);
  else if ([...one, ...two].some(hasFailed)) {
    refute(each, "does not pass twice in a row", one.some(hasFailed) ? first : second);
  } else if (each.standing.length === 0) refute(each, "ran no test", first);
}

/** The tests that passed on the base, and are written as they were there. */
async function untouched(
  snapshots: Snapshots,
  { base, changeset }: { base: string; changeset: string },
  { files, standing }: Candidate,
  known: TestResult[],
): Promise<TestResult[]> {
  const passed = new Set(known.filter(({ status }) => status === "passed").map(idOf));
  const old = standing.filter((test) => passed.has(idOf(test)));
  if (old.length === 0) return [];
  const [was, is] = [await textsOf(snapshots, base, files), await textsOf(snapshots, changeset, files)];
  return old.filter(({ name, file }) =>
    (file ? [file] : files).every((path) =>
      bodyOf(was.get(path) ?? "", leafOf(name)) === bodyOf(is.get(path) ?? "", leafOf(name))
    )
  );
}

async function failsOnBase(bench: Bench, each: Candidate, tree: string, old: TestResult[]): Promise<void> {
  const run = await bench.run(tree, each);
  const { baseline } = bench.room.owner.facts().progress;
  const wasRed = baseline?.results.some(({ name, passed, tests }) =>
    name === each.check.name && !passed && tests?.ran !== 0
  );
  if (run.ending !== "exited" || bench.room.broken || !run.tests && NOT_STARTED.includes(run.exitCode)) {
    return refute(each, "could not be run on the base code", run);
  }
  if (!run.tests && wasRed) return refute(each, "cannot be told from what fails on the base anyway", run);
  const results = resultsOf(run, each);
  // A test that is not in the report did not load, which shows nothing of one that used to.
  const hasNotLoaded = results.some(hasFailed) || run.exitCode !== 0;
  each.standing = each.standing.filter((test) => {
    const status = statusIn(results, test);
    return status === undefined
      ? hasNotLoaded && !old.includes(test)
      : status === "failed" || status === "broken";
  });
  if (each.standing.length === 0) return refute(each, "passes without the change", run);
  each.isSound = true;
  const crashed = await crashedIn(bench, each, tree, results);
  each.standing = each.standing.filter((test) => !crashed.includes(test));
  if (each.standing.length === 0) return refute(each, NO_ASSERTION);
  each.result.outcome = "fails before the change and passes after";
}

/** Each tree has fewer functions emptied than the last, for when that one does not build. */
async function failEmptied(bench: Bench, candidates: Candidate[], trees: string[]): Promise<void> {
  let open = trees.length > 0 ? candidates : [];
  for (const tree of trees) {
    const unbuilt: Candidate[] = [];
    for (const each of open) {
      // An emptied function can leave a loop with no end.
      const run = await bench.run(tree, each, {
        timeout: Math.min(each.check.timeout, 60 + 10 * each.seconds),
      });
      const results = resultsOf(run, each);
      const crashed = await crashedIn(bench, each, tree, results);
      const failed = each.standing.filter((test) =>
        statusIn(results, test) === "failed" && !crashed.includes(test)
      );
      const builds = run.ending === "exited" && !results.some(({ status }) => status === "broken") &&
        (run.tests !== undefined || !DOES_NOT_BUILD.test(run.text));
      if (failed.length > 0 && (builds || run.tests)) {
        each.standing = failed;
        each.result.outcome =
          "fails before the change, passes after, and fails with the changed functions emptied";
      } else if (builds) {
        refute(
          each,
          crashed.length > 0
            ? NO_ASSERTION
            : "still passes with the changed functions emptied, so it does not test what they do",
        );
      } else unbuilt.push(each);
    }
    open = unbuilt;
  }
  for (const each of open) refute(each, UNBUILT);
}

/** The standing tests that fail in `results` only because they throw. */
async function crashedIn(
  bench: Bench,
  each: Candidate,
  tree: string,
  results: TestResult[],
): Promise<TestResult[]> {
  const texts = await textsOf(bench.room.owner.snapshots, tree, each.files);
  return each.standing.filter((test) => {
    const [result, text] = [results.find((other) => idOf(other) === idOf(test)), texts.get(test.file ?? "")];
    return result?.status === "failed" && text !== undefined && onlyCrashed(result, text);
  });
}

const NO_ASSERTION = "asserts nothing about what the code gives";
export const UNBUILT =
  "could not be tried with the changed functions emptied, since the code then does not run";
export const NOT_OLD = "passes before and after the change, but was not there before it";

async function passesOnBoth(
  bench: Bench,
  each: Candidate,
  [now = "", before = ""]: string[],
  known?: TestResult[],
): Promise<void> {
  const [after, earlier] = [await bench.run(now, each), await bench.run(before, each)];
  const [one, two] = [resultsOf(after, each), resultsOf(earlier, each)];
  const passing = one.filter((test) => test.status === "passed" && statusIn(two, test) === "passed");
  each.standing = passing.filter(({ name }) => !known || known.some((old) => old.name === name));
  if (one.some((test) => hasFailed(test) && statusIn(two, test) !== "failed")) {
    refute(each, "fails on the change, as it was written before it", after);
  } else if (passing.length === 0) {
    refute(each, two.some(hasFailed) ? "fails on the base code" : "ran no test", earlier);
  } else if (each.standing.length === 0) refute(each, NOT_OLD);
  else each.result.outcome = "passes before and after";
}

function refute({ result }: Candidate, outcome: string, run?: TestRun): void {
  Object.assign(result, { proven: false, outcome, output: run?.output.slice(-KEPT_OUTPUT) ?? "" });
}

/** With no report, the whole run counts as one test that has no name. */
function resultsOf({ tests, narrowed, ending, exitCode }: TestRun, { files }: Candidate): TestResult[] {
  if (!tests) return [{ name: "", status: ending === "exited" && exitCode === 0 ? "passed" : "failed" }];
  return narrowed ? tests : tests.filter(({ file }) => file === undefined || files.includes(file));
}

function statusIn(results: TestResult[], test: TestResult): TestResult["status"] | undefined {
  return results.find((other) => idOf(other) === idOf(test))?.status;
}

/** Runs proofs on trees, each once. Criteria often share their tests. */
class Bench {
  readonly #runs = new Map<string, TestRun>();
  #shown: string | undefined;

  constructor(readonly room: Clone, private readonly checks: Check[]) {}

  async run(
    tree: string,
    { check, files, proof: { args } }: Candidate,
    { again = false, timeout = check.timeout } = {},
  ): Promise<TestRun> {
    const key = JSON.stringify([tree, check.command, files, args, again]);
    const known = this.#runs.get(key);
    if (known) return known;
    if (tree !== this.#shown) await this.#show(tree, check);
    const run = await runTests(this.room, { ...check, timeout }, { log: "proofs", select: { files, args } });
    this.#runs.set(key, run);
    return run;
  }

  async #show(tree: string, own: Check): Promise<void> {
    this.#shown = await this.room.show(tree);
    // A clean checkout holds nothing that was built.
    for (
      const check of this.checks.filter((check) => check !== own && /^(?:build|compile)/i.test(check.name))
    ) {
      await runTests(this.room, check, { log: "proofs" });
    }
  }
}
