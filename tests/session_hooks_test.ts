// The hooks that advise: after a compaction, at a stop, on a broad search and on the architecture rules.
import assert from "node:assert/strict";
import {
  assertAllowed,
  assertRefused,
  ClientSession,
  initialised,
  started,
} from "./support/client_session.ts";
import { discovery } from "./support/scripted_agent.ts";

const CODE = {
  "src/orders.ts": "export function cancelOrder() {}\n",
  "ui/page.ts": "export const page = 1;\n",
};
const RULES = `version = 1
[layers]
core = ["src/**"]
ui = ["ui/**"]
[[rules.forbidden]]
from = "core"
to = "ui"
`;

Deno.test("a session is told where its feature stands, after a compaction and at a stop", async () => {
  await using project = await initialised();
  const session = await started(project);
  await session.next();
  const interviewer = await session.dispatch("interviewer");
  await session.fire("PreCompact");
  assert.match(project.read("specs/f/pipeline-context.md"), /FEATURE:\*\* f\n.*PHASE:\*\* discovery/s);
  const background_tasks = [{ id: interviewer.id, type: "subagent", status: "running" }];
  assert.deepEqual(await session.fire("Stop", { background_tasks }), {});

  await interviewer.stop(discovery());
  const { additionalContext } =
    (await session.fire("SessionStart", { source: "compact" })).hookSpecificOutput;
  assert.match(additionalContext, /PHASE:\*\* research.*the researcher.*agent-harness next.*graph map/s);

  await session.next();
  await session.dispatch("context-researcher");
  assert.match((await session.fire("Stop")).systemMessage, /f is unfinished, at stage research/);
  assert.equal(project.journal().at(-1).outcome, "interrupted");
  project.configure({ gates: { stop_blocks: true } });
  assert.equal((await session.fire("Stop")).decision, "block");
  assert.equal((await session.fire("Stop", { stop_hook_active: true })).decision, undefined);
});

Deno.test("a broad search is steered to the graph once a session", async () => {
  await using project = await initialised({ files: CODE });
  await started(project);
  const takeOver = async (id) => {
    const session = new ClientSession(project, id);
    await session.next();
    return session;
  };
  const first = await takeOver("first");
  assertAllowed(await first.before("Grep", { pattern: "cancelOrder", path: "src" }));
  assertAllowed(await first.before("Glob", { pattern: "src/**/*.ts" }));
  assertAllowed(await first.ask("grep -rn cancelOrder src"));
  assertRefused(await first.before("Grep", { pattern: "cancelOrder" }), /graph query.*src\/orders.ts/s);
  assertAllowed(await first.ask("rg cancelOrder"));
  assertRefused(await (await takeOver("second")).ask("grep -rn cancelOrder ."), /src\/orders.ts/);

  project.configure({ retrieval_nudge: { mode: "warn", auto_init: false } });
  const warned = await (await takeOver("third")).before("Glob", { pattern: "**/*.ts" });
  assertAllowed(warned);
  assert.match(warned.context, /graph query/);
  project.configure({ retrieval_nudge: { mode: "off" } });
  assertAllowed(await (await takeOver("fourth")).ask("rg cancelOrder"));
});

Deno.test("where there are rules, they are checked after an edit and at a stop, with no feature", async () => {
  await using project = await initialised({ files: CODE });
  const session = new ClientSession(project);
  const edit = () =>
    session.fire("PostToolUse", { tool_name: "Edit", tool_input: { file_path: "src/orders.ts" } });
  const matchers = () => JSON.parse(project.read(".claude/settings.json")).hooks.PostToolUse.length;
  assert.equal(matchers(), 1);
  project.write(".harness/rules.toml", RULES);
  assert.match((await project.try("doctor")).stdout, /no hook line for PostToolUse/);
  await project.run("init", "--yes");
  assert.equal(matchers(), 2);
  await project.commitAll("Rules");
  session.env = { HARNESS_GATE_BLOCKING: "1" };
  assert.deepEqual([await edit(), await session.fire("Stop")], [{}, {}]);

  project.write("src/orders.ts", 'import { page } from "../ui/page.ts";\n');
  assert.match((await edit()).hookSpecificOutput.additionalContext, /src\/orders.ts:1: forbidden/);
  assert.equal((await session.fire("Stop")).decision, "block");
  session.env = {};
  assert.match((await session.fire("Stop")).systemMessage, /Failed: check_violations>0/);

  session.env = { HARNESS_GATE_BLOCKING: "1" };
  project.write(".harness/rules.toml", "[broken");
  assert.deepEqual(Object.keys(await session.fire("Stop")), ["systemMessage"]);
});
