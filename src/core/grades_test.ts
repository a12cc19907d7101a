import assert from "node:assert/strict";
import { record, strictFacts } from "../../tests/support/facts.ts";
import { gradesOf, meets } from "./grades.ts";
import { PASS } from "./verdict.ts";

const own = { criteria: ["AC1"], kind: "new", tests: ["a.js"], proven: true, by: "developer" };
const testers = { ...own, tests: ["b.js"], by: "tester", blind: true };
const hollow = { proven: false, outcome: "passes without the change" };

function graded(proofs, source = "review") {
  const facts = strictFacts();
  record(
    facts,
    { type: "checked", task: "integration", passed: true, results: [], byproducts: [], proofs },
    { type: "judged", task: "integration", attempt: 1, source, verdict: PASS },
  );
  const [{ grade, test, why }] = gradesOf(facts);
  return `${grade}, ${test}, ${why}`;
}

Deno.test("a grade names its test, and says why it is no higher", () => {
  const rows = [
    [[own, testers], /^proven, b\.js, null/],
    [[{ ...own, ...hollow }, testers], /^proven, b\.js/],
    [[own, { ...testers, blind: false }], /^tested, b\.js, .*not kept apart/],
    [[own, testers, { ...testers, ...hollow }], /^tested, a\.js, The tester's test passes without/],
    [[own], /^tested, a\.js, No tester/],
    [[{ ...own, kind: "preserved" }], /^preserved, a\.js/],
    [[{ ...own, ...hollow }], /^reviewed, null, Its test passes without/],
    [[{ ...own, by: undefined }], /^reviewed, null, .*release/],
    [[{ ...testers, criteria: ["AC2"] }], /^reviewed, null, No test/],
  ];
  for (const [proofs, expected] of rows) assert.match(graded(proofs), expected);
  assert.match(graded([], "waiver"), /^unproven/);
  assert.deepEqual(gradesOf(strictFacts()), []);
});

Deno.test("preserved meets a demand for tested, and reviewed does not", () => {
  const grades = ["proven", "tested", "preserved", "reviewed", "unproven"];
  assert.deepEqual(grades.filter((grade) => meets(grade, "tested")), grades.slice(0, 3));
  assert.deepEqual(grades.filter((grade) => meets(grade, "proven")), ["proven"]);
});
