import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { parseDiscovery } from "../../core/documents/discovery.ts";
import { answerIn, QUESTIONNAIRE, questionsIn, withAnswer, withOpenQuestions } from "./document.ts";

const [INTENT, , EDGES, , CRITERIA] = QUESTIONNAIRE;

Deno.test("nested items are a question's suggestions, however the list is written", () => {
  const document =
    "\uFEFF# D\r\n\r\n## OPEN QUESTIONS\r\n1. Which?\r\n    * This\r\n    * That\r\n2. When?\r\n";
  assert.deepEqual(questionsIn(document), [
    { question: "Which?", suggestions: ["This", "That"] },
    { question: "When?", suggestions: [] },
  ]);
  assert.equal(withOpenQuestions(document, []), "# D\n");
  assert.deepEqual(questionsIn("# D\n## Open questions\nNone.\n"), []);
});

Deno.test("an answer replaces its own section and keeps a person's edits elsewhere", () => {
  const document = "# D\n\n## Edge cases\n- old\n\n## Notes\nMine.\n";
  assert.equal(
    withAnswer(document, EDGES, "* one\n\ntwo"),
    "# D\n\n## Edge Cases\n- one\n- two\n\n## Notes\nMine.\n",
  );
});

Deno.test("no answer hides the sections after it, and one that is given again changes nothing", () => {
  const first = withAnswer("# D\n", INTENT, "Why\n---\n```\n<!-- open\n## Acceptance Criteria\n- AC9: no");
  const document = withAnswer(first, CRITERIA, "1. It saves\nAC7: It loads");
  assert.deepEqual(parseDiscovery(document).criteria.map(({ id, text }) => `${id} ${text}`), [
    "AC1 It saves",
    "AC2 It loads",
  ]);
  for (const topic of [INTENT, CRITERIA]) {
    assert.equal(withAnswer(document, topic, answerIn(document, topic)), document);
  }
});

Deno.test("the questions of a damaged document are never blank", () =>
  fuzz(
    ["## Intent\nA.\n## Open questions\n- Which?\n  - This\n  - That\n- When?\n"],
    questionsIn,
    (questions) => {
      for (const { question } of questions) assert.notEqual(question.trim(), "");
    },
  ));
