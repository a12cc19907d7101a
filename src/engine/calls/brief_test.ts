import assert from "node:assert/strict";
import { strictFacts } from "../../../tests/support/facts.ts";
import { discovery } from "../../../tests/support/scripted_agent.ts";
import { developerBrief, disputesBrief, render } from "./brief.ts";

Deno.test("a small feature's developer is told its edge cases, and none of the plan's blocks", () => {
  const facts = strictFacts({ "discovery.md": `SIZE: small\n\n${discovery()}\n## Limits\nES5 only.\n` });
  const prompt = render("f", "a", developerBrief(facts, "a"));
  assert.match(prompt, /ES5 only[^]*# Footprint\n\n- src\/a\.txt/);
  assert.doesNotMatch(prompt, /```task/);
  assert.equal(prompt.match(/AC1: The feature works/g).length, 1);
});

Deno.test("a reviewer is told how to rule only when there is a test to rule on", () => {
  const prompt = (...disputes) => render("f", "a", disputesBrief(disputes, []));
  assert.doesNotMatch(prompt(), /rulings/);
  for (const kind of ["tester", "expectation"]) {
    assert.match(
      prompt({ kind, test: "adds", files: ["a_test.js"], outcome: "fails" }),
      /`rulings`[^]*"adds"/,
    );
  }
});
