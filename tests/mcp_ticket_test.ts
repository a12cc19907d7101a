// Tickets, reviewers, the map and long calls, through the built program's MCP server.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, DESIGN, TICKET } from "./support/mcp_client.ts";
import { TestProject } from "./support/project.ts";
import { architecture, discovery, fail, PASS, plan } from "./support/scripted_agent.ts";

const f = { thread_id: "f" };
const scripted = { provider: "scripted" };

Deno.test("a ticket asks for what its arguments lack, keeps its order, and hears the person directly", async () => {
  await using project = await TestProject.create({
    files: {
      "package.json": '{ "name": "sample", "version": "1.0.0" }\n',
      ".harness/skills/house.md": "---\nphases: [architect]\n---\nWe keep to one folder.\n",
      ".harness/skills/steps.md": "---\nphases: [plan]\n---\nWe plan tests first.\n",
    },
    config: { gates: { plan_requires_architecture_sign_off: true } },
  });
  const accept = (decision, text?) => ({ action: "accept", content: { decision, ...text && { text } } });
  const answers = [
    accept("reject", "Cover the empty file"),
    accept("approve"),
    accept("approve"),
    { action: "decline" },
    // As when the person reads the question, and presses Escape.
    { action: "cancel", after: 1600 },
    accept("approve"),
  ];
  await using host = await connect(project, { elicit: () => sleep(answers[0].after ?? 0, answers.shift()) });
  const first = await host.call("harness_architect", TICKET);
  assert.match(
    first.text,
    /Acceptance Criteria[^]*one folder[^]*tests first[^]*for notes\n\nclear the TODO[^]*harness_code/,
  );
  assert.match(await host.refused("harness_architect", { task: "more", service: "x" }), /f is active/);
  assert.match((await host.call("harness_architect", { ...TICKET, task: "more" })).text, /not taken/);
  assert.deepEqual(await host.call("harness_architect", { ...TICKET, thread_id: undefined }), first);
  assert.match(await host.refused("harness_test", { ...f, code: "" }), /next call is harness_code/);
  assert.match(await host.refused("harness_submit", { reply: architecture() }), /next call is harness_code/);

  const lacking = (more) => host.refused("harness_code", { ...DESIGN, ...more });
  assert.match(await lacking({ architecture: undefined }), /0 weighed alternatives/);
  assert.match(await lacking({ architecture: architecture() }), /0 acceptance criteria/);
  assert.match(await lacking({ footprint: [] }), /no footprint/);
  assert.match(await lacking({ footprint: ["../a"] }), /outside the repository[^]*Nothing was stored/);
  assert.match((await host.call("harness_code", DESIGN)).text, /plan was not stored[^]*sign off/);
  assert.match((await host.call("harness_decide", { decision: "approve" })).text, /Cover the empty file/);
  const revised = { ...DESIGN, architecture: `${DESIGN.architecture}- AC2: It may be empty\n` };
  await host.call("harness_code", revised);
  assert.equal((await host.call("harness_decide", { decision: "approve" })).next_tool, "harness_code");
  await project.run("reject", "f", "--architecture", "Name the encoding");
  assert.match((await host.call("harness_next")).text, /now the architect[^]*Name the encoding/);
  await host.call("harness_code", revised);
  await host.call("harness_decide", { decision: "approve" });
  const coding = await host.call("harness_code", { ...f, plan: "Write it.\n\n## Files\n- `src/a.txt`: new" });
  assert.match(coding.text, /AC2: It may be empty[^]*Keep it plain[^]*harness_test/);

  project.write("src/a.txt", "first\n");
  await host.call("harness_test", { ...f, code: "class Status:\n  BLOCKED: int\n  OPEN: int" });
  assert.match(await host.refused("harness_review", { ...f, review: "Looks fine." }), /no verdict/);
  const failed = await host.call("harness_review", { ...f, review: "It says too little.", verdict: "fail" });
  assert.match(failed.text, /too little[^]*harness_test/);
  project.write("src/a.txt", "second\n");
  await host.call("harness_test", { ...f, code: "" });
  const reviewed = await host.call("harness_review", { ...f, review: "Good.\n\n**Verdict:** PASS" });
  assert.equal(reviewed.next_tool, "harness_security");
  assert.match(await host.refused("harness_confirm", { ...f, confirmed: true }), /is harness_security/);
  const asked = await host.call("harness_security", { ...f, security_report: "Low risk.", verdict: "pass" });
  assert.match(asked.text, /security note: Low risk/);
  while (answers.length > 1) {
    assert.match((await host.call("harness_confirm", { ...f, confirmed: true })).text, /made no decision/);
  }
  assert.equal((await host.call("harness_status", f)).feature.stage, "confirmation");
  assert.equal((await host.call("harness_confirm", { ...f, confirmed: true })).stage, "committed");
  assert.equal((await host.call("harness_architect", TICKET)).action, "done");

  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  const { stdout } = await project.run("verify", "feature/f");
  assert.match(stdout, /Self-review.* review of ticket[^]*Self-review.* security review/);
  assert.doesNotMatch(stdout, /relayed/);
  assert.deepEqual(project.agent.log(), []);
});

Deno.test("a feature goes from the loop to MCP, where a configured provider reviews it", async () => {
  await using project = await TestProject.create({
    config: { roles: { default: scripted, reviewer: scripted, security: scripted } },
    script: { reviewer: (call) => call.read("src/a.txt") === "first\n" ? fail("Too short") : undefined },
  });
  await project.run("queue", "add", "add f", "--id", "f", "--track", "strict");
  await project.loopUntilParked();
  await using host = await connect(project);
  assert.match((await host.call("harness_next", f)).text, /approve this plan/);
  await host.call("harness_decide", { decision: "approve" });
  project.write("src/a.txt", "first\n");
  assert.match((await host.call("harness_submit", { reply: "Done." })).text, /Too short/);
  project.write("src/a.txt", "second\n");
  assert.equal((await host.call("harness_submit", { reply: "Done." })).stage, "confirmation");
  project.write("src/a.txt", "edited after the question\n");
  assert.match((await host.call("harness_confirm", { ...f, confirmed: true })).text, /Nothing was decided/);
  assert.equal((await host.call("harness_confirm", { ...f, confirmed: true })).stage, "committed");

  const final = ["reviewer:integration", "security:integration"];
  assert.deepEqual(project.agent.log().slice(4), ["reviewer:a", "reviewer:a", ...final, ...final]);
  assert.notEqual(project.agent.calls.at(-1).cwd, project.root);
  const { stdout } = await project.run("verify", "feature/f");
  assert.match(stdout, /approval was relayed/);
  assert.doesNotMatch(stdout, /Self-review/);
});

Deno.test("a check reports progress and is cancelled, and the loop finishes what MCP began", async () => {
  await using project = await TestProject.create({
    files: { "check.sh": "if [ -f ~/slow ]; then echo $$ > ~/slow; exec sleep 600; fi\n" },
    // Inside the sandbox a process has another pid.
    config: { sandbox: { enabled: false } },
  });
  await using host = await connect(project);
  await host.call("harness_next", { ...f, request: "add f" });
  for (const reply of [discovery(), "# Context\n", plan("a")]) await host.call("harness_submit", { reply });
  await host.call("harness_decide", { decision: "approve" });
  project.write("src/a.txt", "by the host\n");

  const [slow, cancel, heard] = [`${project.home}/slow`, new AbortController(), []];
  Deno.writeTextFileSync(slow, "");
  const options = { signal: cancel.signal, onprogress: ({ message }) => heard.push(message) };
  const cancelled = assert.rejects(host.call("harness_submit", { reply: "Done." }, options));
  while (Deno.readTextFileSync(slow) === "") await sleep(20);
  const check = Deno.readTextFileSync(slow).trim();
  assert.equal((await host.call("harness_status")).feature.stage, "tasks");
  assert.ok(heard.includes("check for a"), heard.join());
  cancel.abort();
  await cancelled;
  Deno.removeSync(slow);
  assert.deepEqual((await host.call("harness_next")).jobs, [{ role: "reviewer", task: "a" }]);
  assert.match((await project.exec(["ps", "-o", "stat=", "-p", check])).stdout, /^(Z.*\n)?$/);
  await host.call("harness_submit", { reply: PASS });

  await project.run("clear");
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log(), ["reviewer:integration"]);
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "by the host");
});

Deno.test("a ticket may mend a check that fails on the base", async () => {
  await using project = await TestProject.create({ files: { "src/a.txt": "BROKEN\n" } });
  await using host = await connect(project);
  const asked = await host.call("harness_architect", TICKET);
  assert.match(asked.text, /already fails[^]*requeue or red_base/);
  await host.call("harness_decide", { decision: "red_base" });
  await host.call("harness_architect", TICKET);
  const design = { ...DESIGN, footprint: [`${project.root}/src/a.txt`] };
  assert.equal((await host.call("harness_code", design)).next_tool, "harness_test");
  project.write("src/a.txt", "mended\n");
  assert.equal((await host.call("harness_test", { ...f, code: "" })).next_tool, "harness_review");
});

Deno.test("the map's narrative is sampled or handed in, and reaches the architect", async () => {
  await using project = await TestProject.create({
    files: { "db.ts": "export function loadRows() {}\n", "app.ts": 'import { loadRows } from "./db.ts";\n' },
  });
  await using host = await connect(project);
  const { tools } = await host.client.listTools();
  assert.ok(tools.every(({ outputSchema }) => outputSchema.required.includes("text")));
  assert.deepEqual(
    tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name).sort(),
    ["harness_diff", "harness_read", "harness_report", "harness_status", "harness_verify", "query_graph"],
  );
  assert.match(
    (await host.call("query_graph", { query: "load rows", impact_of: ["./db.ts", "gone.ts"] })).text,
    /function loadRows[^]*app\.ts:1 uses[^]*No file matches gone\.ts/,
  );
  assert.match((await host.call("map_codebase")).text, /3 source files[^]*loadRows[^]*write_map_narrative/);
  assert.match(await host.refused("write_map_narrative", { narrative: " " }), /not saved/);
  await host.call("harness_architect", TICKET);
  await host.call("write_map_narrative", { narrative: "Rows come from db.ts." });

  await using sampler = await connect(project, {
    sample: ({ messages }) => ({
      role: "assistant",
      model: "m",
      content: { type: "text", text: `${messages[0].content.text.split("\n").at(-1)} Still so.` },
    }),
  });
  assert.equal((await sampler.call("refresh_map")).narrative, ".harness/map.md");
  assert.match((await host.call("harness_next")).text, /Rows come from db\.ts\. Still so\./);
  assert.equal((await host.call("harness_code", DESIGN)).next_tool, "harness_test");
});
