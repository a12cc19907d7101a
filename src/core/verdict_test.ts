import assert from "node:assert/strict";
import * as fc from "fast-check";
import { describeFinding, errorsOf, failure, type Finding, PASS, settle, type Verdict } from "./verdict.ts";

const ERROR: Finding = { id: "F1", severity: "error", file: "a.js", detail: "The limit is two." };
const MINOR: Finding = { ...ERROR, severity: "warn" };

function fail(findings: Finding[], fields?: Partial<Verdict>): Verdict {
  return { status: "fail", failure_class: "mechanical", repeat_finding: false, findings, ...fields };
}

Deno.test("a pass with an error is a fail", () => {
  assert.deepEqual(settle({ ...PASS, findings: [ERROR] }, []), fail([ERROR]));
});

Deno.test("minor points are recorded and block nothing, unless a person is needed", () => {
  assert.deepEqual(settle(fail([MINOR]), [fail([MINOR])]), { ...PASS, findings: [MINOR] });
  for (const failure_class of ["ambiguity", "security"]) {
    assert.equal(settle(fail([MINOR], { failure_class }), []).status, "fail");
  }
});

Deno.test("an error repeats by its file and words, not by its id, line or spacing", () => {
  const repeats = (fields: Partial<Finding>) =>
    settle(fail([{ ...ERROR, ...fields }]), [fail([ERROR]), PASS]).repeat_finding;
  assert.ok(repeats({ id: "F9", file: "./a.js:12:3", detail: " the limit\nis TWO" }));
  assert.ok(!repeats({ file: "b.js" }));
  assert.ok(!repeats({ detail: "The limit is three." }));
});

Deno.test("a first review cannot repeat anything, and an earlier warning is no error", () => {
  const claimed = fail([ERROR], { repeat_finding: true });
  assert.ok(!settle(claimed, []).repeat_finding);
  assert.ok(settle(claimed, [fail([{ ...ERROR, detail: "Other words" }])]).repeat_finding);
  assert.ok(!settle(fail([ERROR]), [fail([MINOR])]).repeat_finding);
});

Deno.test("failure numbers the harness's own findings", () => {
  const { findings } = failure("mechanical", [{ detail: "No change" }, { file: "a.js", detail: "Outside" }]);
  assert.deepEqual(findings.map((f) => `${f.id} ${describeFinding(f)}`), [
    "F1 No change",
    "F2 a.js: Outside",
  ]);
});

Deno.test("a settled verdict keeps its findings, never passes an error, and stays settled", async () => {
  const verdicts = fc.record({
    status: fc.constantFrom("pass", "fail"),
    failure_class: fc.constantFrom(null, "mechanical", "security"),
    repeat_finding: fc.boolean(),
    findings: fc.subarray([ERROR, MINOR, { ...ERROR, file: null }]),
  });
  await fc.assert(
    fc.property(verdicts, fc.array(verdicts), (claimed, earlier) => {
      const settled = settle(claimed, earlier);
      assert.deepEqual(settled.findings, claimed.findings);
      assert.ok(settled.status === "fail" ? settled.failure_class : errorsOf(settled).length === 0);
      assert.deepEqual(settle(settled, earlier), settled);
    }),
    { seed: 1 },
  );
});
