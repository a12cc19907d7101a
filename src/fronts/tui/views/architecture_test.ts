import assert from "node:assert/strict";
import { record, strictFacts } from "../../../../tests/support/facts.ts";
import { plainText } from "../../../views/text/lines.ts";
import { choiceLines, discussionLines } from "./architecture.ts";

const DRAFTED = { type: "drafted", role: "architect", text: "" };

Deno.test("the choice names each alternative, and then the recommendation", () => {
  assert.equal(
    plainText(choiceLines(strictFacts(), 80)).trim(),
    "Alternatives\n• One file\n• A folder\n\nRecommended\nOne file, since nothing else reads it.",
  );
});

Deno.test("the discussion appears once a person has spoken, and tells a relayed word from their own", () => {
  const facts = strictFacts();
  record(facts, DRAFTED);
  assert.deepEqual(discussionLines(facts, 80), []);
  record(
    facts,
    { type: "discussed", by: "tester", text: "Share it", revise: true },
    DRAFTED,
    { type: "discussed", by: "tester", text: "Keep it small", revise: false },
    { type: "signed_off", by: "tester", relayed: true, hash: "" },
  );
  assert.deepEqual(
    plainText(discussionLines(facts, 80)).trim().replace(/^[\d:-]+( [\d:]+)? /gm, "").split("\n"),
    [
      "Discussion",
      "The architect wrote revision 1",
      "tester sent it back: Share it",
      "The architect wrote revision 2",
      "tester: Keep it small",
      "tester (relayed by the host) signed it off",
    ],
  );
});
