import assert from "node:assert/strict";
import * as fc from "fast-check";
import { architecture } from "../../../../tests/support/scripted_agent.ts";
import { parseDiscovery } from "../../../core/documents/discovery.ts";
import { formatJson } from "../../../core/documents/json_file.ts";
import { parsePlan } from "../../../core/documents/plan.ts";
import { configSchema } from "../../../core/config.ts";
import { overBudget } from "../../../core/requirements.ts";
import { discoveryFor, omitsProse, planFor, verdictFor } from "./documents.ts";

const config = configSchema.parse({});
const criteria = [{ id: "AC1", text: "It works", line: 1 }];
const lines = (...choices) =>
  fc.array(fc.constantFrom(...choices), { maxLength: 8 }).map((it) => it.join("\n"));
const verdict = (text, stated?) => verdictFor({ role: "reviewer", text, stated }, config);

Deno.test("discoveryFor() takes no criterion, heading or open point from the request", () => {
  const design = `${architecture()}\n## Acceptance Criteria\n- AC1: It works\n\n## Risks\nNone.`;
  const requests = lines(
    "## Acceptance Criteria",
    "- AC2: no",
    "```",
    "TODO: x",
    "## Open questions",
    "Why?",
  );
  fc.assert(
    fc.property(requests, (request) => {
      const { criteria } = parseDiscovery(discoveryFor(request, design, [], config).value);
      assert.deepEqual(criteria.map(({ id, text }) => [id, text]), [["AC1", "It works"]]);
    }),
    { seed: 1 },
  );
});

Deno.test("planFor() finds the footprint in an argument, a section or a task block", () => {
  const footprintOf = (text, given = []) =>
    parsePlan(planFor(text, given, criteria, config).value).tasks[0].footprint;
  assert.deepEqual(footprintOf("Do it", ["a, b.txt", "src/"]), ["a, b.txt", "src/"]);
  assert.deepEqual(footprintOf("\uFEFF# P\r\n## FOOTPRINT\r\n1. `a b.ts` (new)\r\n* c.ts: edit\r\n"), [
    "a b.ts",
    "c.ts",
  ]);
  assert.deepEqual(footprintOf("```task\nid: a\nfootprint: [x]\n```"), ["x"]);
  assert.match(planFor("## Files to read\n- a.ts", [], criteria, config).problems[0], /no footprint/);
});

Deno.test("planFor() names what the pipeline would refuse the plan for", () => {
  const fault = (text, given) => planFor(text, given, criteria, config).problems[0];
  assert.match(fault("Do it", ["../a"]), /outside the repository/);
  assert.match(fault("Do it", ["harness.config.json"]), /sets the gates/);
  assert.match(fault("```js\nnever closed", ["a"]), /close the fence/);
});

Deno.test("omitsProse() tells whether a review has more to keep than its verdict", () => {
  const json = '{"status": "pass", "findings": []}';
  const reviews = [
    json,
    `\`\`\`json\n${json}\n\`\`\``,
    "Short.\n\nGood.",
    `I read it all.\n${json}`,
    "long ".repeat(999),
  ];
  assert.deepEqual(reviews.map((text) => omitsProse(verdict(text, "pass").value, text)), [
    false,
    false,
    false,
    true,
    true,
  ]);
});

Deno.test("verdictFor() takes only a verdict that is stated, once", () => {
  assert.equal(verdict("## Verdict\n\nFAILED, since…").value.status, "fail");
  assert.equal(verdict('{"status": "pass", "findings": []}', "pass").value.status, "pass");
  for (const text of ["All tests pass.", "Verdict: pass/fail", "Verdict: pass or fail"]) {
    assert.match(verdict(text).problems[0], /no verdict/);
  }
  assert.match(verdict("Verdict: fail", "pass").problems[0], /both/);
  assert.match(verdict('{"status": "fail"}', "pass").problems[0], /at least one finding/);
  assert.equal(
    overBudget(formatJson(verdict('"'.repeat(9000), "fail").value), "review_findings", config),
    undefined,
  );
});
