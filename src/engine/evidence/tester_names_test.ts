import assert from "node:assert/strict";
import { treesOf } from "../../../tests/support/snapshots.ts";
import { clearOf } from "./tester_names.ts";

Deno.test("the tester's names give way to the developers', and its runner still finds them", async () => {
  const [go, java] = ["package a\nfunc TestAdd() {}\n", "class ATest {}\n"];
  using repo = treesOf(
    { "a_test.go": go, "ATest.java": java, "unit/test_a.py": "" },
    { "a_test.go": null, "b_test.go": go, "ATest.java": `${java}\n`, "tests/test_a.py": "pass\n" },
  );
  const tests = ["ATest.java", "b_test.go", "tests/test_a.py"];
  const files = await repo.snapshots.files(repo.trees[1], tests);
  const cleared = await clearOf(repo.snapshots, repo.trees[0], { files, proofs: [{ tests, args: [] }] });
  assert.deepEqual(cleared.tests.proofs[0].tests, [
    "AAcceptanceTest.java",
    "b_test.go",
    "tests/test_a_acceptance.py",
  ]);
  assert.deepEqual(cleared.tests.files.map(({ object }) => repo.show(object)), [
    "class AAcceptanceTest {}",
    "package a\nfunc TestAddAcceptance() {}",
    "pass",
  ]);
  assert.equal(cleared.original.get("AAcceptanceTest.java"), "ATest.java");
});
