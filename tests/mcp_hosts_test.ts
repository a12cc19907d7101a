// A strict feature through MCP in the real Claude Code and Codex CLIs, as `init` registers it. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { CLAUDE, CODEX } from "./support/agent_clis.ts";
import { DESIGN, TICKET } from "./support/mcp_client.ts";
import { startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";
import { PASS } from "./support/scripted_agent.ts";

/** When told to, it kills the server that it runs under, and stays behind as an orphan. */
const CHECK = `if rm ~/crash 2>/dev/null; then
  pid=$$
  until ps -ww -o args= -p $pid | grep -q ' mcp$'; do pid=$(ps -o ppid= -p $pid) || exit 2; done
  echo $$ > ~/orphan; kill -9 $pid; exec sleep 600
fi
! grep -rs BROKEN src
`;

const HOSTS = [
  {
    cli: CLAUDE,
    prefix: "mcp__agent-harness__",
    command:
      () => ["claude", "-p", "Go", "--permission-mode=acceptEdits", "--allowedTools=mcp__agent-harness"],
  },
  {
    cli: CODEX,
    prefix: "mcp__agent_harness.",
    command: (project) => [
      ...["codex", "exec", "--sandbox=danger-full-access", `--model=${CODEX.model}`],
      ...[
        'approval_policy="never"',
        `projects={${JSON.stringify(project.root)}={trust_level="trusted"}}`,
        'mcp_servers.agent-harness.default_tools_approval_mode="approve"',
        "mcp_servers.agent-harness.required=true",
      ].map((setting) => `--config=${setting}`),
      "Go",
    ],
  },
];

for (const { cli, prefix, command } of HOSTS) {
  Deno.test(`${cli.name} commits a ticket after a failed test, a killed server and a refused confirmation`, async () => {
    let steps = [];
    await using server = startModelServer(({ turn, lastToolResults }) => {
      if (turn > 0) assert.match(lastToolResults[0].text, steps[turn - 1][1]);
      return steps[turn] ? { tools: [steps[turn][0]] } : { text: "Done" };
    });
    await using project = await TestProject.create({
      path: [await cli.binDir()],
      files: { "check.sh": CHECK },
      // A confined check cannot see the server.
      config: { sandbox: { enabled: false } },
    });
    Object.assign(project.env, cli.setUp(server.url, project.home));
    await project.run("init", "--target", cli.name, "--yes");
    await project.commitAll("Install");

    const session = async (...script) => {
      steps = script;
      const { code, stdout, stderr } = await project.exec(command(project));
      assert.equal(code, 0, stdout + stderr);
      assert.equal(server.requests.splice(0).length, steps.length + 1);
    };
    const tool = (name, input) => ({ name: prefix + name, input: { thread_id: "f", ...input } });
    const write = (name, text) => [cli.write(join(project.root, "src", name), text), /success/i];
    const test = tool("harness_test", { code: "Wrote it." });
    const reviews = [
      [tool("harness_review", { review: PASS }), /call harness_security/],
      [tool("harness_security", { security_report: "No input.", verdict: "pass" }), /May it be committed/],
    ];

    await session(
      [tool("harness_architect", TICKET), /You are now the architect/],
      [tool("harness_code", { ...DESIGN, footprint: ["src/"] }), /call harness_test/],
      write("a.txt", "BROKEN\n"),
      [test, /src\/a\.txt:BROKEN[^]*call harness_test/],
      write("a.txt", "mended\n"),
    );
    Deno.writeTextFileSync(join(project.home, "crash"), "");
    await session([test, /closed/i]);
    await session(
      [tool("harness_architect", TICKET), /\+mended[^]*call harness_review/],
      ...reviews,
      [tool("harness_confirm", { confirmed: false, feedback: "Add a b" }), /Add a b[^]*call harness_test/],
      write("b.txt", "b\n"),
      [test, /call harness_review/],
      ...reviews,
      [tool("harness_confirm", { confirmed: true }), /The feature is finished/],
    );

    const orphan = Deno.readTextFileSync(join(project.home, "orphan")).trim();
    assert.match((await project.exec(["ps", "-o", "stat=", "-p", orphan])).stdout, /^(Z.*\n)?$/);
    assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
    assert.equal(await project.git("status", "--porcelain"), "");
    assert.match(
      (await project.run("verify", "feature/f")).stdout,
      new RegExp(`Self-review[^]*confirmation was relayed by the host \\(Tester via ${cli.name}`),
    );
  });
}
