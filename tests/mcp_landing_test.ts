// The report, steering and landing, through the built program's MCP server.
import assert from "node:assert/strict";
import { connect } from "./support/mcp_client.ts";
import { TestProject } from "./support/project.ts";
import { fail } from "./support/scripted_agent.ts";

const f = { thread_id: "f" };
const last = (project, type) => project.journal().findLast((entry) => entry.type === type);

Deno.test("a host's word dismisses, lands and undoes, and is recorded as relayed", async () => {
  await using project = await TestProject.create({
    script: {
      reviewer: ({ attempt, task }) => task === "a" && attempt === 1 ? fail("Why?", "ambiguity") : undefined,
    },
  });
  await project.queuePlanned();
  await project.loopUntilParked();
  await using host = await connect(project);
  assert.deepEqual((await host.call("harness_report")).needs_user, ["f"]);
  assert.match(await host.refused("harness_dismiss", { ...f, findings: ["F9"] }), /Name one of: F1/);
  await host.call("harness_dismiss", { ...f, findings: ["F1"] });
  assert.equal(last(project, "dismissed").relayed, true);
  await project.loopUntilDone();

  assert.match((await host.call("harness_report")).text, /merges cleanly into main/);
  assert.deepEqual((await host.call("harness_report", { since: "2999-01-01" })).finished, []);
  assert.deepEqual((await host.call("harness_diff", f)).text.match(/^\+\+\+ .*/gm), ["+++ b/src/a.txt"]);
  assert.match(await host.refused("harness_land"), /either thread_ids or all/);
  assert.equal((await host.call("harness_land", { all: true })).done, true);
  assert.equal(last(project, "landed").by, "Tester via test-host");
  const { ok, text } = await host.call("harness_verify");
  assert.ok(ok && text.includes("Why?"), text);
  assert.equal((await host.call("harness_verify", { require: "proven" })).ok, false);
  await host.call("harness_undo_landing", f);
  assert.ok(!project.has("src/a.txt"));
  assert.match((await host.call("harness_prune")).text, /Pruned 1/);
});

Deno.test("the person's own answer outranks the host's, and a revision is then worked in place", async () => {
  await using project = await TestProject.create({
    config: { roles: { default: { provider: "scripted" }, reviewer: { provider: "scripted" } } },
  });
  await project.queuePlanned();
  await project.loopUntilDone();
  const answers = [
    { action: "accept", content: { decision: "reject" } },
    { action: "decline" },
    { action: "accept", content: { decision: "approve", text: "Sign it" } },
  ];
  const asked = [];
  await using host = await connect(project, {
    elicit: ({ message }) => (asked.push(message), answers.shift()),
  });
  assert.match((await host.call("harness_land", { thread_ids: ["f"], style: "squash" })).text, /said no/);
  assert.match((await host.call("harness_land", { all: true })).text, /made no decision/);
  assert.equal(asked[0], "Land f on the base branch, by squash?");
  assert.equal(last(project, "landed"), undefined);

  assert.match((await host.call("harness_revise", { ...f, text: "Delete it" })).text, /Reopened f/);
  const { by, relayed, text } = last(project, "revised");
  assert.deepEqual([by, relayed, text], ["Tester", undefined, "Sign it"]);
  assert.match((await host.call("harness_next", f)).text, /Sign it/);
  project.write("src/a.txt", "signed\n");
  assert.equal((await host.call("harness_submit", { reply: "Done." })).stage, "committed");
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "signed");
});
