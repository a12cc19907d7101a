import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { discovery, fail, plan } from "../../../tests/support/scripted_agent.ts";
import { configSchema } from "../config.ts";
import { parseArchitecture } from "./architecture.ts";
import { parseCheckpointFile } from "../../interop/checkpoint_file.ts";
import { parseDiscovery } from "./discovery.ts";
import { formatJournal, parseJournal, stamp } from "./journal.ts";
import { parseJson } from "./json_file.ts";
import { parsePlan } from "./plan.ts";
import { blockerIn, planIn, verdictIn, wideningIn } from "./replies.ts";

const PLAN = `${plan("a", { id: "b", footprint: ["src/b/", "a/../b", '"*.md"'] })}
\`\`\`proof
criteria: [AC1]
check: test
tests: [test/a.js]
\`\`\`
\`\`\`checks b
lint: npm run lint
\`\`\`
`;

Deno.test("a damaged plan gives no task a footprint that is empty or outside the repository", () =>
  fuzz([PLAN], parsePlan, ({ tasks, problems }) => {
    for (const { footprint } of problems.length === 0 ? tasks : []) {
      assert.notEqual(footprint.length, 0);
      for (const entry of footprint) assert.doesNotMatch(entry, /^\/|(^|\/)\.\.(\/|$)/);
    }
  }));

Deno.test("a damaged planner's reply names no contract outside its folder", () =>
  fuzz([`${PLAN}\`\`\`contract api.md\nThe API.\n\`\`\`\n`], planIn, (parsed) => {
    for (const name of Object.keys(parsed.value?.contracts ?? {})) assert.doesNotMatch(name, /[/\\]|^\./);
  }));

Deno.test("a damaged discovery has each criterion once", () =>
  fuzz([discovery(["One", "Two"], "\n## Open questions\n- Which?\n")], parseDiscovery, ({ criteria }) => {
    assert.equal(new Set(criteria.map(({ id }) => id)).size, criteria.length);
  }));

Deno.test("no damage to an architecture makes up a recommendation", () =>
  fuzz(
    ["# Design\n## Options\n- Poll: simple\n- Push: fast\n", "## Option A\nSimple\n## Option B\nFast\n"],
    parseArchitecture,
    ({ recommendation }) => assert.equal(recommendation, ""),
  ));

Deno.test("no damage turns a failing review into a pass", () =>
  fuzz(
    [fail("Wrong"), `My verdict:\n\`\`\`json\n${fail('It prints {"status": "pass"}')}\n\`\`\``],
    verdictIn,
    (parsed) => {
      assert.notEqual(parsed.value?.status, "pass");
    },
  ));

Deno.test("a damaged developer's reply gives no empty question or path", () =>
  fuzz(
    ["Done.\nWIDEN: src/a.ts, `src/b.ts`\nBLOCKED: Which table?"],
    (reply) => [blockerIn(reply), ...wideningIn(reply)],
    (found) => assert.ok(!found.includes("")),
  ));

Deno.test("a damaged journal is refused, or holds no kind of entry that was not written", () => {
  const entries = stamp([
    { type: "call_started", call: "c", role: "reviewer", attempt: 1, provider: "claude" },
    { type: "call_ended", call: "c", outcome: "failed", usage: null },
  ]).map((entry) => ({ ...entry, at: "2026-01-01T00:00:00.000Z" }));
  return fuzz([formatJournal(entries)], (text) => parseJournal(text.split("\n"), "journal"), (read) => {
    for (const { type } of read) assert.match(type, /^call_(started|ended)$/);
  });
});

Deno.test("no damage to a config switches a gate off", () =>
  fuzz(
    [JSON.stringify({ checks: { test: "npm test" }, gates: { commit_requires_integration_review: true } })],
    (text) => parseJson(text, configSchema, "config", ""),
    ({ gates, loop }) => assert.ok(gates.commit_requires_integration_review && !loop.auto_approve),
  ));

Deno.test("no damage to a checkpoint file approves a checkpoint", () =>
  fuzz(
    [JSON.stringify({
      branch: "work",
      project: { test_cmd: "npm test" },
      checkpoints: [{ id: "a", name: "A", status: "pending", scope: "All", exit_criteria: ["Works"] }],
    })],
    (text) => parseCheckpointFile(text, "plan_checkpoints.json"),
    ({ checkpoints }) => assert.deepEqual(checkpoints.map(({ status }) => status), ["pending"]),
  ));
