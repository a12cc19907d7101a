// The quick track and assessments, through the built program's MCP server.
import assert from "node:assert/strict";
import { connect } from "./support/mcp_client.ts";
import { TestProject } from "./support/project.ts";

const TASK = { task: "fix a", thread_id: "f", allowed_paths: ["src/"] };

Deno.test("a quick task completes only when its checks pass and nothing has strayed", async () => {
  await using project = await TestProject.create();
  await using host = await connect(project);
  assert.match(await host.refused("harness_create", { ...TASK, allow: ["src/"] }), /allow/);
  assert.equal((await host.call("harness_create", TASK)).next_tool, "harness_update");
  assert.match(await host.refused("harness_create", { task: "another" }), /f is active.*\n.*harness_next/);

  project.write("src/a.txt", "BROKEN\n");
  const completed = { status: "completed", evidence: ["all tests passed"] };
  assert.match(await host.refused("harness_update", completed), /exited 1[^]*harness_update again/);
  project.write("src/a.txt", "fine\n");
  project.write("docs/a.md", "stray\n");
  assert.match(
    await host.refused("harness_update", completed),
    /docs\/a\.md\n.*harness_amend with add_paths/,
  );

  const wider = await host.call("harness_amend", { reason: "it needs docs", add_paths: ["docs/"] });
  assert.equal(wider.applied, false);
  assert.match((await host.call("harness_read")).text, /waits for the user[^]*docs\//);
  assert.match(await host.refused("harness_decide", { decision: "reject" }), /Ask the user what they want/);
  assert.match(await host.refused("harness_update", completed), /drift/);
  assert.match((await host.call("harness_decide", { decision: "approve" })).text, /docs\//);
  const stricter = await host.call("harness_amend", {
    reason: "see it",
    validation_commands: ["test -f src/a.txt"],
  });
  assert.equal(stricter.applied, true);

  await host.call("harness_update", { status: "blocked", note: "which format?" });
  const { feature } = await host.call("harness_read");
  assert.deepEqual(feature.amendments, ["it needs docs", "see it"]);
  assert.ok(feature.checks.includes("test -f src/a.txt"));
  assert.equal(feature.self_reported_notes.at(-1), "Blocked: which format?");

  assert.equal((await host.call("harness_update", { status: "completed", commit: true })).stage, "committed");
  assert.deepEqual(await project.committedFiles(), ["docs/a.md", "src/a.txt"]);
  assert.match(
    (await project.run("verify", "feature/f")).stdout,
    /approval was relayed by the host \(Tester via test-host/,
  );
  assert.match(await host.refused("harness_amend", { thread_id: "f", reason: "more" }), /is committed/);
});

Deno.test("an assessment records advice, and opens no feature", async () => {
  await using project = await TestProject.create();
  await using host = await connect(project, { cwd: project.home });
  const project_dir = project.root;
  const advice = { evidence: ["check.sh greps"], recommendation: "Leave it", project_dir };
  assert.match(await host.refused("harness_assess", { project_dir: "/no/such" }), /no folder \/no\/such/);
  assert.match(await host.refused("harness_assessment_submit", advice), /No assessment is open/);
  await host.call("harness_assess", { task: "replace grep", project_dir });
  await host.call("harness_assessment_submit", advice);
  assert.match((await host.call("harness_assess", { project_dir })).text, /replace grep[^]*Leave it/);
  assert.equal((await host.call("harness_read", { project_dir })).feature, null);
  assert.equal((await host.call("harness_assess", { clear: true, project_dir })).assessment, null);
  assert.equal(await project.git("status", "--porcelain"), "");
});
