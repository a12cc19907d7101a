// Replays a repository's real commits through the loop, and with --spoil also each tested one, spoiled in two ways.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { isTestFile, isTestSide } from "../../src/core/test_files.ts";
import { oneLine } from "../../src/core/text.ts";
import { git } from "../../src/exec/git/git.ts";
import { readText } from "../../src/exec/system/files.ts";
import { print } from "../../src/exec/system/output.ts";
import { commitAll, run, scratchRepository } from "../corpus.ts";
import { type Outcome, runFeature } from "./support/feature_run.ts";
import { type Figure, reportFigures } from "./support/figures.ts";
import { hollowTests, INLINE_TESTS, revertLargestHunk } from "./support/spoil.ts";

const USAGE = "deno run -A scripts/bench/replay.ts <repository> <range> --check <command> " +
  "[--setup <command>] [--limit <commits>] [--spoil] [-- <paths>]";
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|[ch])$/;

const { positionals: [source, range, ...paths], values: { check, setup, limit, spoil } } = parseArgs({
  allowPositionals: true,
  options: {
    check: { type: "string" },
    setup: { type: "string" },
    limit: { type: "string", default: "10" },
    spoil: { type: "boolean" },
  },
});

type Spoil = "reverted" | "hollowed";

interface Replay extends Outcome {
  changesBoth: boolean;
  /** The commit's own checks fail on this machine, before it or after it. */
  isRed: boolean;
}

async function replay(from: string, commit: string, check: string, spoil?: Spoil): Promise<Replay> {
  using repository = await scratchRepository((root) => Deno.writeTextFileSync(join(root, ".keep"), ""));
  const { root } = repository;
  const show = async (revision: string): Promise<void> => {
    await git(root, ["read-tree", "--reset", "-u", revision]);
  };
  await git(root, ["fetch", "--quiet", "--no-tags", "--depth=2", "--update-shallow", from, commit]);
  const diff = (...args: string[]): Promise<string> =>
    run(["git", "diff", "--no-renames", `${commit}^`, ...args], root);
  const namesIn = async (...args: string[]): Promise<string[]> =>
    (await diff("--name-only", "-z", commit, ...args)).split("\0").filter(Boolean);
  const textOf = (path: string): string => readText(join(root, path)) ?? "";

  await show(`${commit}^`);
  const changed = await namesIn();
  const code = changed.filter((path) => CODE.test(path) && !isTestSide(path));
  const before = new Map(code.map((path) => [path, textOf(path)]));
  await show(commit);
  const inline = (text = ""): string | undefined => text.split(INLINE_TESTS)[1];
  const tests = (await namesIn("--diff-filter=AM")).filter((path) =>
    isTestFile(path) || before.has(path) && inline(before.get(path)) !== inline(textOf(path))
  );
  const changesBoth = code.length > 0 && tests.length > 0;
  if (spoil === "reverted") revertLargestHunk(root, before);
  if (spoil === "hollowed") {
    hollowTests(root, [
      ...new Set([...tests, ...(await git(root, ["ls-files"])).split("\n").filter(isTestFile)]),
    ]);
  }
  const patch = await diff("--binary");

  await show(`${commit}^`);
  await commitAll(root, "Add the base");
  const outcome = await runFeature(root, {
    check,
    setup,
    patch,
    tests: changesBoth ? tests : [],
    ruled: changed,
    once: spoil !== undefined,
  });
  const failsByItself = async (): Promise<boolean> => {
    await show(commit);
    return await run(["sh", "-c", `${setup || ":"} && ${check}`], root).then(() => false, () => true);
  };
  return {
    ...outcome,
    changesBoth,
    isRed: outcome.isBaseRed || !spoil && !outcome.graded && await failsByItself(),
  };
}

function describe({ isRed, graded, question = "", disputes, changesBoth }: Replay): string {
  if (isRed) return "left out: its own checks fail here";
  if (!graded) return `parked: ${oneLine(question, 400)}`;
  const why = changesBoth && graded.grade !== "tested" ? `: ${graded.why}` : "";
  const ruled = disputes.map(({ test, outcome }) => `"${test}" ${outcome}`).join("; ");
  return graded.grade + why + (ruled && `; ruled on: ${oneLine(ruled, 400)}`);
}

function share(
  name: string,
  all: Replay[],
  has: (each: Replay) => boolean,
  side?: "≥" | "<",
  bound = 0,
): Figure {
  const count = all.filter(has).length;
  const percent = all.length > 0 ? 100 * count / all.length : undefined;
  return {
    name,
    result: percent === undefined ? "none" : `${Math.round(percent)}%`,
    target: side && percent !== undefined
      ? { text: `${side} ${bound}%`, met: side === "≥" ? percent >= bound : percent < bound }
      : undefined,
    detail: `${count} of ${all.length}`,
  };
}

if (source && range && check) {
  const from = Deno.realPathSync(source);
  const listing = ["git", "rev-list", "--first-parent", "--min-parents=1", "-n", limit, range];
  const commits = await run([...listing, "--", ...paths], from);
  const isTested = ({ graded }: Replay): boolean => graded?.grade === "tested";
  const done: Record<Spoil | "honest", Replay[]> = { honest: [], reverted: [], hollowed: [] };
  for (const commit of commits.split("\n").filter(Boolean)) {
    const honest = await replay(from, commit, check);
    print(`${commit.slice(0, 7)} ${describe(honest)}`);
    if (!honest.isRed) done.honest.push(honest);
    for (const way of spoil && isTested(honest) ? ["reverted", "hollowed"] as const : []) {
      const spoiled = await replay(from, commit, check, way);
      print(`  ${way}: ${oneLine(describe(spoiled), 200)}`);
      done[way].push(spoiled);
    }
  }
  reportFigures([
    share("Committed", done.honest, ({ graded }) => !!graded, "≥", 95),
    share("Needed a ruling on a changed expectation", done.honest, ({ disputes }) => disputes.length > 0),
    share(
      "Tested, of those that change source and tests",
      done.honest.filter((it) => it.changesBoth),
      isTested,
      "≥",
      80,
    ),
    share("Still tested with a hunk reverted", done.reverted, isTested, "<", 5),
    share("Still tested with hollow tests", done.hollowed, isTested, "<", 5),
  ]);
} else print(`It takes a repository: ${USAGE}`);
