import assert from "node:assert/strict";
import { strictFacts } from "../../../../tests/support/facts.ts";
import { discovery, plan } from "../../../../tests/support/scripted_agent.ts";
import { plainText } from "../../../views/text/lines.ts";
import { coverageLines } from "./plan.ts";

Deno.test("each criterion shows its tasks and its proof, and one with no task stands out", () => {
  const proof = "```proof\ncriteria: [AC1]\ncheck: test\ntests: [a_test.js]\n```\n";
  const facts = strictFacts({
    "discovery.md": discovery(["It adds", "It reads well"]),
    "plan.md": `${plan("a")}\n${proof}`,
  });
  const text = plainText(coverageLines(facts, 80));
  assert.match(text, /✓ AC1 It adds\n +by a\n +test \(a_test\.js\): fails before, passes after/);
  assert.match(text, /✗ AC2 It reads well\n +by no task\n +.*review/);
});
