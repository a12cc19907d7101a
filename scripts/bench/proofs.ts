// What proofs add to a feature, in runs of a 10 s suite in which the new test's file takes 1 s.
import { join } from "node:path";
import { git } from "../../src/exec/git/git.ts";
import { writeAtomic } from "../../src/exec/system/files.ts";
import { scratchRepository } from "../corpus.ts";
import { runFeature } from "./support/feature_run.ts";
import { figure, reportFigures } from "./support/figures.ts";

const SUITE_MS = 10_000;

function test(name: string, ms: number, assertion: string): string {
  return `require("node:test").test("${name}", async () => {
  await require("node:timers/promises").setTimeout(${ms});
  require("node:assert").equal(require("../calc.js").${assertion});
});\n`;
}

const BASE = {
  "calc.js": "exports.add = (a, b) => a + b;\n",
  "test/add.js": test("adds", 9000, "add(2, 3), 5"),
};
const CHANGE = {
  "calc.js": `${BASE["calc.js"]}exports.double = (a) => a * 2;\n`,
  "test/double.js": test("doubles", 1000, "double(4), 8"),
};

async function timed(change: Record<string, string>, tests: string[]): Promise<number> {
  const write = (root: string, files: Record<string, string>): void => {
    for (const [path, text] of Object.entries(files)) writeAtomic(join(root, path), text);
  };
  using repository = await scratchRepository((root) => write(root, BASE));
  const { root } = repository;
  write(root, change);
  await git(root, ["add", "--all"]);
  const patch = `${await git(root, ["diff", "--cached"])}\n`;
  await git(root, ["reset", "--hard"]);
  const { graded, question, ms } = await runFeature(root, {
    check: "node --test --test-concurrency=1",
    patch,
    tests,
  });
  if (graded?.grade !== (tests.length > 0 ? "tested" : "reviewed")) {
    throw new Error(`The run went astray: ${graded?.why ?? question}`);
  }
  return ms;
}

const proof = ["test/double.js"];
const unproven = await timed(CHANGE, []);
const edited = { ...CHANGE, "test/add.js": `// Sums.\n${BASE["test/add.js"]}` };
reportFigures([
  figure("Runs of the suite that a proof adds", await timed(CHANGE, proof) - unproven, SUITE_MS, "≤", 1),
  figure("The same, where an old test was edited", await timed(edited, proof) - unproven, SUITE_MS, "≤", 2),
]);
