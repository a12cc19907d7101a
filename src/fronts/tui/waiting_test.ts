import assert from "node:assert/strict";
import { record, strictFacts } from "../../../tests/support/facts.ts";
import { isAboutArchitecture, waitOf } from "./waiting.ts";

function requested() {
  const facts = strictFacts();
  const request = { by: "tester", reason: "Docs too", loosens: [], plan: "", replaces: facts.signature.plan };
  record(facts, { type: "amendment_requested", ...request });
  return facts;
}

Deno.test("an amendment waits with no park, until its plan changes or its feature closes", () => {
  assert.match(waitOf(requested()).park.question, /tester asks to amend the plan: Docs too/);
  assert.equal(waitOf({ ...requested(), signature: { plan: "edited" } }), undefined);
  const abandoned = requested();
  record(abandoned, { type: "abandoned", by: "tester" });
  assert.equal(waitOf(abandoned), undefined);
});

Deno.test("the architecture stays on show until there is a plan", () => {
  const facts = strictFacts({ "context-pack.md": "# Context\n" });
  assert.equal(isAboutArchitecture(facts), false);
  assert.equal(isAboutArchitecture({ ...facts, chain: { ...facts.chain, plan: undefined } }), true);
});
