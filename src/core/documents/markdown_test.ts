import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fenced, outline, swallowsFence, textOf, textWithout } from "./markdown.ts";

Deno.test("a section runs to the next heading of its level or above", () => {
  const document = outline("# A\n## B\n### C\ntext\n\nD\n-\n```\n# code\n```\n> # quoted\n# E");
  assert.deepEqual(
    document.sections.map(({ title, start, end }) => `${title} ${start}-${end}`),
    ["A 0-11", "B 1-5", "C 2-5", "D 5-11", "E 11-12"],
  );
  assert.equal(textOf(document, { start: 2, end: 5 }), "### C\ntext");
  assert.equal(textWithout(document, document.sections.slice(1, 4)), "# A\n# E");
});

Deno.test("a list hides nothing, however deep it is", () => {
  const { prose, sections, fences } = outline(`${"- ".repeat(200)}TBD\n\n# A\n\`\`\`task\n\`\`\``);
  assert.match(prose[0]?.lines[0] ?? "", /TBD$/);
  assert.deepEqual([sections[0]?.title, fences[0]?.info], ["A", "task"]);
});

Deno.test("code spans are blanked, line for line, and a stray backtick hides nothing", () => {
  assert.deepEqual(outline("a `b` ``c`\nd`` e ` f").prose[0]?.words, ["a         ", "    e ` f"]);
});

Deno.test("nothing closes what fenced has fenced", async () => {
  const contents = fc.string({ unit: fc.constantFrom("`", "```", "~~~", "\n", " ", "# a") });
  await fc.assert(
    fc.property(contents, (content) => {
      const { fences, sections } = outline(fenced(content, "diff"));
      assert.deepEqual(fences.map((fence) => [fence.content, swallowsFence(fence)]), [[
        `${content.trimEnd()}\n`,
        false,
      ]]);
      assert.deepEqual(sections, []);
    }),
    { seed: 1 },
  );
});
