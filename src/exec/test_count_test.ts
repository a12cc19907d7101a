import assert from "node:assert/strict";
import * as fc from "fast-check";
import recorded from "../../tests/recordings/test_runners.json" with { type: "json" };
import { testsRan } from "./test_count.ts";

// Output of real runs, without stack frames. "pass" has two tests that pass and one that is skipped; "fail" has one
// of each kind; "broken" has a test file that does not load.
const RUNS: Record<string, Record<string, string[]>> = recorded;
const EXPECTED: Record<string, string> = {
  pass: "2/0",
  fail: "2/1",
  skipped: "0/0",
  filtered: "0/0",
  "no files": "0/0",
  broken: "1/1",
};
const EXCEPTIONS: Record<string, Record<string, string>> = {
  "node-26-spec": { filtered: "unknown" },
  tape: { broken: "unknown" },
  mocha: { broken: "unknown" },
  jest: { broken: "0/0" },
  vitest: { broken: "0/0" },
  go: { pass: "unknown", fail: "1/1", skipped: "unknown", broken: "unknown" },
  "go-verbose": { broken: "unknown" },
  cargo: { broken: "unknown" },
  maven: { broken: "unknown" },
  gradle: { pass: "unknown", skipped: "unknown", broken: "unknown" },
};

function shown(output: string) {
  const count = testsRan(output);
  return count ? `${count.ran}/${count.failed}` : "unknown";
}

for (const [runner, runs] of Object.entries(RUNS)) {
  Deno.test(`the count of ${runner}`, () => {
    for (const [name, lines] of Object.entries(runs)) {
      const expected = EXCEPTIONS[runner]?.[name] ?? EXPECTED[name];
      for (const end of ["\n", "\r\n"]) assert.equal(shown(lines.join(end)), expected, name);
    }
  });
}

Deno.test("a part without tests does not hide a part that may have run some", () => {
  assert.equal(shown("?   \ta\t[no test files]\nok  \tb\t(cached)"), "unknown");
  assert.equal(shown("> Task :a:test NO-SOURCE\n> Task :b:test"), "unknown");
  assert.equal(shown("built 3 files in 0.2s\n2 passed the review"), "unknown");
});

Deno.test("the counts of several runs add up", async () => {
  const outputs = Object.entries(RUNS).filter(([runner]) =>
    !(runner in EXCEPTIONS) || /jest|cargo|mocha/.test(runner)
  )
    .flatMap(([, runs]) => Object.values(runs).map((lines) => lines.join("\n")));
  const property = fc.property(fc.array(fc.constantFrom(...outputs)), (parts) => {
    const ran = (output: string) => testsRan(output)?.ran ?? 0;
    assert.equal(ran(parts.join("\n")), parts.reduce((sum, part) => sum + ran(part), 0));
  });
  await fc.assert(property, { seed: 1 });
});
