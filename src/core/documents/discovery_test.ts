import assert from "node:assert/strict";
import * as fc from "fast-check";
import { appendAnswer, criterionIds, parseDiscovery } from "./discovery.ts";

const CLEAN = `# Discovery: payment intents

## Intent & Scope
Buyers can cancel.

## Edge Cases
- AC1 holds for gifts too.

## Non-functionals

## Acceptance Criteria
- AC1: an open order
  can be cancelled
- AC2: a shipped one cannot
`;
const CRITERIA = ["AC1 an open order can be cancelled", "AC2 a shipped one cannot"];

function criteria(text: string): string[] {
  const { criteria, repeatedCriteria } = parseDiscovery(text);
  return [...criteria, ...repeatedCriteria].map(({ id, text }) => `${id} ${text}`);
}

function openPoints(text: string): string[] {
  return parseDiscovery(text).openPoints.map(({ text }) => text);
}

for (
  const [form, text] of Object.entries({
    "as it should be": CLEAN,
    "with a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    "with numbered headings in capitals": CLEAN.replace(
      /^## (.*)/gm,
      (_, title) => `### 1. ${title.toUpperCase()}`,
    ),
    "with stars and bold ids": CLEAN.replace(/- (AC\d):/g, "* **$1**:"),
    "with a bold colon": CLEAN.replace(/- (AC\d):/g, "1. **$1:**"),
    "with check boxes and dashes": CLEAN.replace(/- AC(\d):/g, "- [ ] ac-$1 —"),
    "without bullets": CLEAN.replace(/- (AC\d):/g, "[$1]:"),
    "with a heading for each criterion": CLEAN.replace(/- (AC\d):/g, "### $1"),
  })
) {
  Deno.test(`parseDiscovery reads a file ${form}`, () => {
    const { intent, missingSections, openPoints } = parseDiscovery(text);
    assert.deepEqual([intent, missingSections, openPoints], ["Buyers can cancel.", [], []]);
    assert.deepEqual(criteria(text), CRITERIA);
  });
}

Deno.test("criteria may stand in a table", () => {
  const table = "| Id | Text | See |\n|-|-|-|\n| AC1 | one | |\n| **AC2** | two | AC1 |";
  assert.deepEqual(criteria(`## Acceptance criteria\n${table}`), ["AC1 one", "AC2 two AC1"]);
});

Deno.test("a line that only mentions a criterion does not define it", () => {
  assert.deepEqual(criteria("## Acceptance criteria\n- AC1: one\n  - AC1.1 more\n- AC2: as\n  AC1 says"), [
    "AC1 one - AC1.1 more",
    "AC2 as AC1 says",
  ]);
  assert.deepEqual(criterionIds("AC1, ac-2 and AC03, not MAC4 or AC5x"), ["AC1", "AC2", "AC03"]);
});

Deno.test("a marker is an open point, and talk of to-dos is not", () => {
  const open = [
    "Limit: tbd",
    "TODO ask sales",
    "Limit: todo",
    "Who???",
    "The limit is unclear",
    "We decide later",
  ];
  assert.deepEqual(openPoints(open.join("\n")), open);
  const settled = [
    "A todo list",
    "The TODO list",
    "Find `TODO` and `TBD`",
    "```\nTODO\n```",
    "Add a todo",
    "XXX-XXXX",
  ];
  assert.deepEqual(openPoints(settled.join("\n\n")), []);
});

Deno.test("whatever stands under Open questions is asked, unless it says that there are none", () => {
  for (const question of ["Which format?", "上限はいくつですか", "None of the docs name a limit."]) {
    assert.deepEqual(openPoints(`Size: TBD\n## 5. Open Questions\n- ${question}`), [question, "Size: TBD"]);
  }
  for (const none of ["None.", "_None_", "N/A", "—", "None at this time", "No open questions remain."]) {
    assert.deepEqual(openPoints(`## Open questions\n${none}`), [], none);
  }
});

Deno.test("an answer changes a criterion only by defining it anew", () => {
  assert.deepEqual(criteria(appendAnswer(CLEAN, "AC2: why?", "AC2 is about couriers.")), CRITERIA);
  assert.deepEqual(criteria(appendAnswer(CLEAN, "Why?", "- AC2: any can\n- AC3: new")), [
    CRITERIA[0],
    "AC2 any can",
    "AC3 new",
  ]);
});

Deno.test("an answer's heading stands in for no section", () => {
  const { missingSections, intent } = parseDiscovery(appendAnswer("", "Intent, edge cases?", "Yes"));
  assert.deepEqual([missingSections.length, intent], [4, ""]);
});

Deno.test("no question or answer changes the rest of the document, or hides a later answer", async () => {
  const pieces = [
    "\n",
    "\r",
    " ",
    "\t",
    "- ",
    "1. ",
    "> ",
    "# ",
    "```",
    "~~~",
    "<!--",
    "---",
    "=",
    "|",
    "TBD",
    "intent",
  ];
  const texts = fc.string({ unit: fc.constantFrom(...pieces) });
  await fc.assert(
    fc.property(texts, texts, (question, answer) => {
      const after = parseDiscovery(appendAnswer(appendAnswer(CLEAN, question, answer), "Next", "Yes"));
      assert.equal(after.answers.length, 2);
      assert.deepEqual({ ...after, answers: [] }, parseDiscovery(CLEAN));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
