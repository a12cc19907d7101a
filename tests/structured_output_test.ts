// Documents and verdicts through the structured output of the real CLIs. Only the model is scripted.
import assert from "node:assert/strict";
import { CLAUDE, CODEX } from "./support/agent_clis.ts";
import { AgentRig } from "./support/agent_rig.ts";
import { startModelServer } from "./support/model_server.ts";

const DOCUMENT = '# Plan\n\n```task\nid: "a"\n```\n';
const VERDICT = {
  status: "pass",
  findings: [],
  rulings: [{ test: "a", fault: "code" }, { test: "b", criterion: "AC1" }],
};

async function ask(cli, role, script) {
  using rig = new AgentRig();
  await using server = startModelServer(script);
  const { outcome } = await rig.call({
    provider: cli.name,
    binDir: await cli.binDir(),
    env: cli.setUp(server.url, rig.home),
    request: {
      role,
      model: cli.model,
      permissions: { write: false, commands: [], allow: [], network: false },
    },
  });
  return { reply: outcome.reply ?? outcome, requests: server.requests };
}

Deno.test("Claude Code has a malformed verdict mended within the call", async () => {
  const verdicts = [{ status: "fine" }, VERDICT];
  const { reply } = await ask(CLAUDE, "reviewer", ({ turn }) => ({ text: JSON.stringify(verdicts[turn]) }));
  assert.deepEqual(JSON.parse(reply), VERDICT);
});

Deno.test("Claude Code gives a document as text, whether or not the model heeds the schema", async () => {
  const heeded = await ask(CLAUDE, "planner", () => ({ text: DOCUMENT }));
  assert.deepEqual([heeded.reply, heeded.requests.length], [DOCUMENT, 1]);
  const texts = [DOCUMENT, "It is above."];
  const ignored = await ask(CLAUDE, "planner", ({ turn }) => ({ text: texts[turn], ignoresSchema: true }));
  assert.equal(ignored.reply.trim(), DOCUMENT.trim());
});

Deno.test("Codex is given a strict schema, and what it left null is dropped", async () => {
  const { reply, requests } = await ask(CODEX, "reviewer", () => ({
    text: JSON.stringify({ ...VERDICT, subject: null }),
  }));
  assert.deepEqual(JSON.parse(reply), VERDICT);
  const { schema } = requests[0].body.text.format;
  assert.deepEqual([schema.required, schema.additionalProperties], [Object.keys(schema.properties), false]);
  const drafted = await ask(CODEX, "planner", () => ({ text: JSON.stringify({ document: DOCUMENT }) }));
  assert.equal(drafted.reply, DOCUMENT);
});
