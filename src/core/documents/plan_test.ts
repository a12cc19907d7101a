import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fenced } from "./markdown.ts";
import { MAX_TASKS, parsePlan } from "./plan.ts";

const FIELDS = `id: api
agent: specialist-backend
footprint:
  - src/a.js
  - "test/"
produces: [orders]
consumes: []
satisfies: [AC1, AC2]
est_tokens: 15000`;

function block(fields = "id: a\nfootprint: a.js"): string {
  return `${fenced(fields, "task")}\n`;
}

function problems(text: string): string {
  return parsePlan(text).problems.map(({ line, message }) => `${line}: ${message}`).join("\n");
}

for (
  const [form, text] of Object.entries({
    "as it should be": block(FIELDS),
    "with a BOM and CRLF": `\uFEFF${block(FIELDS).replaceAll("\n", "\r\n")}`,
    "in capitals": block(FIELDS).replace(/task|^\w+:/gm, (word) => word.toUpperCase()),
    "with stars and bold ids": block(FIELDS.replaceAll("  - ", "* ").replace(/AC\d/g, "**$&**")),
    "with comments and blank lines": block(FIELDS.replaceAll("\n", " # it's: so\n\n")),
    "inside a list": `1. First\n\n${block(FIELDS).replace(/^/gm, "   ")}`,
    "with unknown keys": block(
      FIELDS.replace("produces", "depends-on: [x]\nnotes: |\n  id: other\nproduces"),
    ),
    "with criteria as bullets": block(FIELDS.replace("[AC1, AC2]", "\n- AC1: one, two\n- AC2")),
  })
) {
  Deno.test(`parsePlan reads a task ${form}`, () => {
    const { tasks, problems } = parsePlan(text);
    assert.deepEqual(problems, []);
    assert.deepEqual(
      tasks.map((t) => [t.id, t.agent, t.footprint, t.produces, t.consumes, t.satisfies, t.estimate]),
      [["api", "specialist-backend", ["src/a.js", "test/"], ["orders"], [], ["AC1", "AC2"], 15000]],
    );
  });
}

Deno.test("a footprint means what its author meant", () => {
  for (
    const [written, ...meant] of [
      ["[./a.js, src\\b.js] # both new", "a.js", "src/b.js"],
      ["[a.js, b.js] (both new)", "a.js", "b.js"],
      ["a.js, *.md", "a.js", "*.md"],
      ["[id]/page.tsx", "[id]/page.tsx"],
      ["[[id].tsx, app/[id]]", "[id].tsx", "app/[id]"],
      ["[app/[id],\n  b.js\n]", "app/[id]", "b.js"],
      ["\n  [a.js, b.js]", "a.js", "b.js"],
      ["[src/*.{js,{ts,tsx}}, 'a, b #1.md']", "src/*.{js,{ts,tsx}}", "a, b #1.md"],
      ["[it's.md, that's.md] # why", "it's.md", "that's.md"],
      [
        "\n- `a.js` (new)\n- b.js // edit\n- Notes (old)\n- c#/a,b.cs",
        "a.js",
        "b.js",
        "Notes (old)",
        "c#/a,b.cs",
      ],
      ["\n- a.js, b.js\n- [id]\n- a]b", "a.js", "b.js", "[id]", "a]b"],
    ]
  ) assert.deepEqual(parsePlan(block(`id: a\nfootprint: ${written}`)).tasks[0]?.footprint, meant);
});

Deno.test("an estimate is read as written, or not at all", () => {
  const read = (text: string) => parsePlan(block(`id: a\nest_tokens: ${text}`)).tasks[0]?.estimate;
  assert.deepEqual(["1,000,000", "15_000", "~1.5k", "8K tokens"].map(read), [1_000_000, 15_000, 1500, 8000]);
  for (const text of ["10-15k", "2M", "0", "many", "9".repeat(400)]) assert.equal(read(text), undefined);
});

Deno.test("a task that cannot be read is refused with the line", () => {
  for (
    const [text, expected] of [
      [block("footprint: a.js"), /^1: .*no id$/],
      [block("id: ../a"), /^2: .*is no task id/],
      [block("id: Integration"), /^2: .*is no task id/],
      [block("id: a\nfootprint: []"), /^3: .*empty footprint/],
      [block("id: a\nfootprint:\n- a.js\n- ../b.js"), /^5: .*outside/],
      [block("id: a\nfootprint:\n  C:\\a.js"), /^4: .*outside/],
      [block(`id: a\nfootprint: ${"*a".repeat(300)}`), /^3: .*more than 500/],
      [block("id: a\nfootprint: a.js\nid: b"), /^4: "id" is given twice/],
      [`\`\`\`js\nleftOpen();\n\n${block()}`, /^4: .*inside another block/],
      [`<details>\n${block()}`, /^2: .*inside another block/],
      [block().repeat(MAX_TASKS + 1), /at most 500 tasks/],
    ] as const
  ) assert.match(problems(text), expected);
});

Deno.test("an example or a commented-out block is no task", () => {
  const { tasks, problems } = parsePlan(
    `${fenced(block())}\n<!--\n${block()}-->\n${fenced("id: a", "task-list")}`,
  );
  assert.deepEqual([tasks, problems], [[], []]);
});

Deno.test("a task's entry holds its own prose and no other task's", () => {
  const entries = (text: string) =>
    parsePlan(text).tasks.map(({ entry }) => entry.replace(/\s*```.*```/s, " …"));
  assert.deepEqual(entries(`# Plan\n## A\n${block()}After.\n## B\nBefore.\n${block()}`), [
    "## A …\nAfter.",
    "## B\nBefore. …",
  ]);
  assert.deepEqual(entries(`One.\n${block()}Two.\n${block()}`), ["One. …", "Two. …"]);
});

Deno.test("a list reads the same in brackets, as bullets and in quotes", async () => {
  const segment = fc.constantFrom(
    "src",
    "[id]",
    "[[...all]]",
    "(shop)",
    "**",
    "*.{js,ts}",
    "it's",
    "c#",
    "a b",
    "é",
  );
  const path = fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join("/"));
  await fc.assert(
    fc.property(fc.uniqueArray(path, { minLength: 1 }), (paths) => {
      const forms = [`[${paths.join(", ")}]`, `\n- ${paths.join("\n- ")}`, JSON.stringify(paths, null, 2)];
      for (const form of forms) {
        assert.deepEqual(parsePlan(block(`id: a\nfootprint: ${form}`)).tasks[0]?.footprint, paths);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
