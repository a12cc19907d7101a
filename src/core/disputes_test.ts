import assert from "node:assert/strict";
import { strictFacts } from "../../tests/support/facts.ts";
import { withRulings } from "./disputes.ts";
import { PASS } from "./verdict.ts";

const testers = { kind: "tester", test: "cart > adds", files: ["test/new.js"], outcome: "fails" };
const old = { kind: "expectation", test: "adds", files: ["test/old.js"], outcome: "fails" };

function outcome(dispute, ...rulings) {
  const { verdict, wrong } = withRulings(strictFacts(), { ...PASS, rulings }, [dispute]);
  return verdict.findings.length > 0 ? "code" : wrong.length > 0 ? "test" : "allowed";
}

Deno.test("a tester's test counts against the code unless a ruling faults that very test", () => {
  assert.equal(outcome(testers), "code");
  for (
    const test of ["cart > adds", "adds", "./test/new.js", "test/new.js: cart > adds", '"cart > adds" (x)']
  ) {
    assert.equal(outcome(testers, { test, fault: "test" }), "test", test);
  }
  assert.equal(outcome(testers, { test: "cart > adds postage", fault: "test" }), "code");
  assert.equal(outcome(testers, { test: "adds", criterion: "AC1" }), "code");
  assert.equal(
    outcome(testers, { test: "test/new.js", fault: "test" }, { test: "adds", fault: "code" }),
    "code",
  );
});

Deno.test("a changed expectation needs the plan, or a criterion that exists", () => {
  assert.equal(outcome(old), "code");
  assert.equal(outcome({ ...old, planned: true }), "allowed");
  assert.equal(outcome(old, { test: "adds", criterion: "AC1" }), "allowed");
  assert.equal(outcome(old, { test: "adds", criterion: "AC7" }), "code");
  assert.equal(outcome(old, { test: "adds", fault: "test" }), "code");
  assert.equal(outcome({ ...old, test: "test" }, { test: "test/other.js", criterion: "AC1" }), "code");
});

Deno.test("a developer is not told where the tester's test is", () => {
  const { verdict } = withRulings(strictFacts(), PASS, [testers]);
  assert.match(verdict.findings[0].detail, /"cart > adds", fails/);
  assert.doesNotMatch(JSON.stringify(verdict), /new\.js/);
});
