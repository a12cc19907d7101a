import assert from "node:assert/strict";
import { record, strictFacts } from "../../../../tests/support/facts.ts";
import { failure, PASS } from "../../../core/verdict.ts";
import { plainText } from "../../../views/text/lines.ts";
import { changeLines } from "./change.ts";

const judged = (source, verdict) => ({
  type: "judged",
  task: "integration",
  attempt: 1,
  source,
  verdict,
  changeset: "tree",
  accepted: verdict === PASS ? "tree" : undefined,
});

function shown(...events): string {
  const facts = strictFacts();
  return plainText(changeLines(facts, record(facts, ...events), 80));
}

Deno.test("a security finding is called repaired only while a later security review stands", () => {
  const found = judged("security", failure("security", [{ detail: "Anyone can read it" }]));
  const passed = [judged("review", PASS), judged("security", PASS)];
  const refused = [
    { type: "confirmation", by: "tester", changeset: "tree", refusal: "Log it" },
    judged("person", failure("mechanical", [{ detail: "Log it" }])),
  ];
  assert.match(shown(found), /Not passed yet\n +found +Anyone can read it/);
  assert.match(shown(found, ...passed), /✓ Passed\n +repaired +Anyone can read it/);
  assert.match(shown(...passed, ...refused), /Not passed yet\n\nRefused earlier\n• Log it/);
});

Deno.test("major dependency changes come first, and are marked until they are acknowledged", () => {
  const versioned = {
    type: "versioned",
    tree: "tree",
    changes: [
      { name: "right", from: null, to: "1.0.0", severity: "minor" },
      { name: "left", from: "1.2.0", to: "2.0.0", severity: "major" },
    ],
  };
  const acknowledged = { type: "deps_acknowledged", by: "tester", changes: ["left 1.2.0 to 2.0.0"] };
  assert.match(shown(versioned), /^Dependencies\n◆ major +left 1.2.0 to 2.0.0\n✓ minor +right 1.0.0 added/);
  assert.match(shown(versioned, acknowledged), /✓ major +left/);
});

Deno.test("a criterion shows its grade, its test and why the grade is no higher", () => {
  const checked = (proof) => ({
    type: "checked",
    task: "integration",
    changeset: "tree",
    passed: true,
    results: [],
    byproducts: [],
    proofs: [{
      criteria: ["AC1"],
      kind: "new",
      tests: ["a.test.js"],
      test: "adds",
      by: "developer",
      ...proof,
    }],
  });
  assert.match(
    shown(checked({ proven: false, outcome: "passes on the base" })),
    /○ AC1 .*\n +unproven so far\n +No higher: Its test passes on the base/,
  );
  assert.match(
    shown(checked({ proven: true })),
    /✓ AC1 .*\n +tested .*\n +Test: a.test.js: adds\n +No higher: No tester wrote a test for it/,
  );
  assert.match(shown(checked({ proven: true, by: "tester", blind: true })), /proven by .*\n +Test: .*adds$/);
});
