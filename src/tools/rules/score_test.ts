import assert from "node:assert/strict";
import * as fc from "fast-check";
import { codeRepository } from "../../../tests/support/code_repository.ts";
import { parseConditions } from "./conditions.ts";
import { scoreChange } from "./score.ts";

const steps = (name, from, to) =>
  Array.from({ length: to - from }, (_, n) => `${name}(${from + n});\n`).join("");
const BLOCK = steps("step", 0, 8);

async function duplicates(before, change) {
  using repo = codeRepository(before);
  repo.write(change);
  const span = ({ file, line, end_line }) => `${file}:${line}-${end_line}`;
  return (await scoreChange(repo)).duplicates.map((each) => `${span(each)} = ${span(each.also)}`);
}

Deno.test("a copy counts once from six lines up, wherever it is cut from and pasted", async () => {
  using repo = codeRepository({ "z.ts": steps("step", 0, 30), "a.ts": steps("own", 0, 10) });
  await fc.assert(
    fc.asyncProperty(fc.nat(15), fc.integer({ min: 3, max: 12 }), fc.nat(10), async (start, length, at) => {
      repo.write({
        "a.ts": steps("own", 0, at) + steps("step", start, start + length) + steps("own", at, 10),
      });
      const also = { file: "z.ts", line: start + 1, end_line: start + length };
      const expected = length < 6 ? [] : [{ file: "a.ts", line: at + 1, end_line: at + length, also }];
      assert.deepEqual((await scoreChange(repo)).duplicates, expected);
    }),
    { seed: 4, numRuns: 25 },
  );
});

Deno.test("a copy is found despite indentation, blank lines and line ends", async () => {
  const pasted = BLOCK.replaceAll("step", "\t step").replaceAll("\n", "\r\n\r\n");
  assert.deepEqual(await duplicates({ "a.ts": BLOCK }, { "b.ts": pasted }), ["b.ts:1-15 = a.ts:1-8"]);
});

Deno.test("a copy within a file, or between two new files, counts once", async () => {
  assert.deepEqual(await duplicates({ "a.ts": BLOCK }, { "a.ts": `${BLOCK}x();\n${BLOCK}` }), [
    "a.ts:10-17 = a.ts:1-8",
  ]);
  assert.deepEqual(await duplicates({}, { "a.ts": BLOCK, "b.ts": BLOCK }), ["b.ts:1-8 = a.ts:1-8"]);
});

Deno.test("a copied function is one run, comments and brackets included", async () => {
  const source = `function f() {\n${BLOCK}${"// note\n".repeat(7)}${steps("more", 0, 6)}}\n`;
  assert.deepEqual(await duplicates({ "a.ts": source }, { "b.ts": source }), ["b.ts:1-23 = a.ts:1-23"]);
});

Deno.test("old, moved and boilerplate lines are not new duplication", async () => {
  const twice = { "a.ts": BLOCK, "b.ts": BLOCK, "c.ts": "c();\n" };
  assert.deepEqual(await duplicates(twice, { "b.ts": `x();\n${BLOCK}` }), []);
  assert.deepEqual(await duplicates(twice, { "b.ts": "", "c.ts": `c();\n${BLOCK}` }), []);
  assert.deepEqual(
    await duplicates({ "a.ts": BLOCK, "b.ts": BLOCK.replace("4", "44") }, { "b.ts": BLOCK }),
    [],
  );
  const header = steps("// Licence ", 0, 7) +
    [..."abcdefg"].map((name) => `import ${name} from "${name}";\n`).join("");
  assert.deepEqual(
    await duplicates({ "a.ts": header, "a.md": BLOCK }, { "b.ts": header, "b.md": BLOCK }),
    [],
  );
});

Deno.test("scoreChange() measures the change and names the conditions that hold", async () => {
  using repo = codeRepository({
    "a.py": "def a():\n  pass\ndef gone():\n  pass\n",
    "old.py": "def kept(): pass\n",
  });
  repo.write({
    "a.py": "def a():\n  pass\n",
    "b.py": "from a import a\ndef b():\n  a()\n",
    "old.py": null,
    "new.py": "def kept(): pass\n",
  });
  const card = await scoreChange(repo, {
    failOn: " Files_Changed >= 3, check_violations>0,symbols_removed!=0,",
  });
  assert.deepEqual(card.metrics, {
    ...{ check_violations: 0, new_duplication: 0, files_changed: 3, lines_delta: 1 },
    ...{ symbols_added: 1, symbols_removed: 1, fan_out_delta: 1, complexity_delta: 3 },
  });
  assert.deepEqual([card.outcome, card.failed_conditions], ["fail", [
    "files_changed>=3",
    "symbols_removed!=0",
  ]]);
});

Deno.test("parseConditions() refuses what it cannot read", () => {
  assert.throws(() => parseConditions("violations>0"), /the metrics are check_violations/);
  for (const text of ["check_violations", "check_violations=>1", "check_violations>many"]) {
    assert.throws(() => parseConditions(text), /expected a metric, a comparison and a number/);
  }
});
