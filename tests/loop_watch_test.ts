import assert from "node:assert/strict";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";
import { watching } from "./support/watching.ts";

const has = (project, type, id = "f") => () => project.journal(id).some((entry) => entry.type === type);

Deno.test("a watching loop takes a request and an approval, through a hangup and a half-typed config", async () => {
  await using project = await TestProject.create();
  await using loop = await watching(project, ["--land"], ["sh", "-c", `trap '' HUP; exec "$@"`, "nohup"]);
  project.draft();
  await project.run("queue", "add", "add f", "--id", "f");
  await loop.until(has(project, "parked"));

  Deno.kill(loop.pid, "SIGHUP");
  const config = project.read("harness.config.json");
  project.write("harness.config.json", config.slice(0, 20));
  await loop.until(/harness\.config\.json/);
  project.write("harness.config.json", config);
  await project.run("approve", "f");
  await loop.until(has(project, "landed"));
  assert.ok(project.has("src/a.txt"));
  assert.match((await project.run("queue")).stdout, /^f +(done|landed)/m);
  assert.match((await project.run("trace", "f")).stdout, /developer/);
});

Deno.test("a watching loop outlasts a provider that is missing, and goes on once the config is mended", async () => {
  await using project = await TestProject.create({ config: { roles: { default: { provider: "codex" } } } });
  await project.queuePlanned();
  await using loop = await watching(project);
  await loop.until(/^error: Cannot run the/m);
  project.configure();
  await loop.until(has(project, "committed"));
  assert.equal(loop.log().match(/^error:/gm).length, 1);
});

Deno.test("under --watch, --max-cost counts what earlier runs spent in the last 24 hours", async () => {
  await using project = await TestProject.create();
  await project.queuePlanned(plan("a"), "old");
  await project.run("abandon", "old");
  const path = ".git/agent-harness/features/old/journal.jsonl";
  const spent = (call, hoursAgo, cost_usd) => {
    const at = new Date(Date.now() - hoursAgo * 3_600_000).toISOString();
    const usage = { input: 1, output: 1, cache_read: 0, cache_write: 0, cost_usd };
    return `${JSON.stringify({ v: 1, at, type: "call_ended", call, outcome: "replied", usage })}\n`;
  };
  project.write(path, project.read(path) + spent("a", 25, 100) + spent("b", 23, 5));
  await project.queuePlanned();
  {
    await using loop = await watching(project, ["--max-cost", "5"]);
    await loop.until(/The last 24 hours have cost \$5\.00/);
    assert.deepEqual(project.agent.log(), []);
  }
  await using loop = await watching(project, ["--max-cost", "6"]);
  await loop.until(has(project, "committed"));
});
