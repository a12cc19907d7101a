import assert from "node:assert/strict";
import { treesOf } from "../../../tests/support/snapshots.ts";
import { goneTests } from "./gone_tests.ts";

const FILE = "tests/test_a.py";
const test = (name, input, want) => `def ${name}():\n    assert f(${input}) == ${want}\n\n`;
const [MORE, ONE] = [test("test_one_more", 30, 40), test("test_one", 10, 20)];

async function gone(text, names, status = "passed") {
  using repo = treesOf({ [FILE]: MORE + ONE }, { [FILE]: text });
  const report = (names, last) =>
    new Map([["test", names.map((name, at) => ({ name, file: FILE, status: at > 0 ? last : "passed" }))]]);
  const [base, own] = repo.trees;
  const reports = { before: report(["test_one_more", "test_one"], "passed"), after: report(names, status) };
  return (await goneTests(repo.snapshots, { base, own }, { ...reports, wasRun: true })).map(({ test }) =>
    test
  );
}

Deno.test("a test that is deleted, skipped or replaced by another is gone", async () => {
  assert.deepEqual(await gone(MORE, ["test_one_more"]), ["test_one"]);
  assert.deepEqual(await gone(`${MORE}@skip\n${ONE}`, ["test_one_more", "test_one"], "skipped"), [
    "test_one",
  ]);
  assert.deepEqual(await gone(MORE + test("test_two", 5, 6), ["test_one_more", "test_two"]), ["test_one"]);
});

Deno.test("a test that is renamed, put in a class or folded into a table lives on", async () => {
  assert.deepEqual(await gone(MORE + test("test_ten", 10, 20), ["test_one_more", "test_ten"]), []);
  assert.deepEqual(await gone(`class T:\n${MORE}${ONE}`, ["T > test_one_more", "T > test_one"]), []);
  const table = `@parametrize("a, b", [(10, 20), (30, 40)])\n${test("test_f", "a", "b")}`;
  assert.deepEqual(await gone(table, ["test_f[10-20]", "test_f[30-40]"]), []);
});
