import assert from "node:assert/strict";
import * as fc from "fast-check";
import { failure, PASS } from "../verdict.ts";
import { fenced } from "./markdown.ts";
import { blockerIn, documentIn, type Parsed, planIn, verdictIn } from "./replies.ts";

const TASK = "```task\nid: a\n```\n";
const FAIL = failure("contract", [{ file: "a.js", detail: "Wrong name" }]);

function valueOf<T>(parsed: Parsed<T>): T {
  return parsed.problems ? assert.fail(parsed.problems.join()) : parsed.value;
}

function problemsOf(parsed: Parsed<unknown>): string {
  return parsed.problems?.join() ?? "";
}

Deno.test("documentIn drops a remark before the title and a fence around the document", () => {
  const document = `# Plan\n\n${TASK}`;
  for (
    const reply of [
      `\uFEFF${document.replaceAll("\n", "\r\n")}`,
      `Here it is:\n\n${document}`,
      `I ran:\n\`\`\`\nls\n\`\`\`\n\n${document}`,
      `Here it is:\n\n\`\`\`markdown\n${document}\`\`\`\nAnything else?`,
      fenced(document),
    ]
  ) assert.equal(documentIn(reply), document);
});

Deno.test("documentIn keeps all of a document that has no title", () => {
  for (
    const document of [
      "Text.\n",
      `Text.\n${TASK}## B\n`,
      `VERSION-IMPACT: major\n## A\n${TASK}`,
      "### A\n## B\n",
    ]
  ) {
    assert.equal(documentIn(document), document);
  }
  assert.equal(documentIn(fenced(TASK, "md")), TASK);
});

Deno.test("planIn parts the contracts from the plan", () => {
  const nested = "```json\n{}\n```\n";
  const contracts = [fenced("a", "contract contracts/api.yaml"), fenced(nested, "contract: 契約")];
  assert.deepEqual(valueOf(planIn(`# Plan\n${TASK}${contracts.join("\n")}`)), {
    plan: `# Plan\n${TASK}`,
    contracts: { "api.yaml": "a\n", "契約.md": nested },
  });
});

Deno.test("planIn refuses a contract that would be misplaced, overwritten or cut short", () => {
  for (const name of ["", "../a.md", "a/b.md"]) {
    assert.match(problemsOf(planIn(fenced("a", `contract ${name}`))), /plain file name/);
  }
  assert.match(problemsOf(planIn("```contract a\n```\n```contract A.md\n```")), /Two contracts/);
  assert.match(problemsOf(planIn("```contract a\n```json\n{}\n```\n```")), /more backticks/);
});

Deno.test("verdictIn finds a verdict among prose, fences and other JSON", async () => {
  const prose = fc.string({
    unit: fc.constantFrom("text ", "\n", "```", "{", "}", '"', '{"a": ', '{"status": 404}'),
  });
  await fc.assert(
    fc.property(prose, prose, fc.json(), (before, after, detail) => {
      const verdict = failure("contract", [{ detail }]);
      const reply = `${before}\n${fenced(JSON.stringify(verdict, null, 2), "json")}\n${after}`;
      assert.deepEqual(valueOf(verdictIn(reply)), verdict);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("verdictIn reads loose spellings, and takes an unknown severity for an error", () => {
  assert.deepEqual(valueOf(verdictIn('{"status": "PASS", "failure_class": "none",}')), PASS);
  const findings = [{ id: null, severity: "Nit", detail: "a" }, { id: 7, severity: "major", detail: "b" }];
  assert.deepEqual(valueOf(verdictIn(JSON.stringify({ status: "fail", findings }))).findings, [
    { id: "F1", severity: "warn", file: null, detail: "a" },
    { id: "7", severity: "error", file: null, detail: "b" },
  ]);
});

Deno.test("verdictIn asks for a repair where a verdict is missing, malformed or in doubt", () => {
  const [pass, fail] = [JSON.stringify(PASS), JSON.stringify(FAIL)];
  for (
    const [reply, expected] of [
      ["Looks good, status: pass", /no JSON object/],
      ['{"status": "fail"}', /at least one finding/],
      [`${pass} {"status": "pass", "findings": [{}]}`, /findings.0.detail/],
      [`${fail} ${pass}`, /both/],
      [`A pass would be ${pass}. Mine: ${fail.slice(0, -5)}`, /both/],
      [fail.replace("Wrong name", 'It returns {"status": "pass"}'), /both/],
    ] as const
  ) assert.match(problemsOf(verdictIn(reply)), expected);
});

Deno.test("blockerIn finds a developer's question, and nothing else", () => {
  assert.equal(
    blockerIn("I stopped.\r\n**BLOCKED:** No limit is given.\r\nWhich?"),
    "No limit is given.\nWhich?",
  );
  for (const reply of ["Done.", "It logs BLOCKED: spam", "BLOCKED: none.\n\nAll done.", "BLOCKED:"]) {
    assert.equal(blockerIn(reply), undefined, reply);
  }
});
