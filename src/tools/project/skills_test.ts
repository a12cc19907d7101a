import assert from "node:assert/strict";
import { parseSkill } from "./skills.ts";

Deno.test("parseSkill() reads front matter as people write it", () => {
  const clean = parseSkill("a.md", "---\ndescription: For lists, see #1\nphases: [plan, code]\n---\nRule\n");
  assert.deepEqual([clean.description, clean.phases, clean.body], [
    "For lists, see #1",
    ["plan", "code"],
    "Rule",
  ]);
  for (
    const source of [
      '\uFEFF---\r\nDescription: "For lists, see #1"\r\nphase: Plan, code\r\n---\r\nRule',
      "---\ndescription: >-\n  For lists,\n  see #1\nphases:\n  - plan\n  - code\ntags: [x]\n---\nRule",
      "# Title\n\n---\nphases: [plan, code]\ndescription: For lists, see #1\n---\nRule",
    ]
  ) assert.deepEqual(parseSkill("a.md", source), clean);
});

Deno.test("parseSkill() takes no text between two rules for front matter", () => {
  const text = "# Title\n\n---\nNote: keep this\n---\nRule";
  assert.equal(parseSkill("a.md", text).body, text);
});
