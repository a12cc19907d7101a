// `/feature` and the loop's hooks in the real Claude Code CLI. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { ALLOW_RULES } from "../src/tools/install/permissions.ts";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { initialised } from "./support/client_session.ts";
import { type ModelRequest, startModelServer } from "./support/model_server.ts";
import { outputOf, TestProject } from "./support/project.ts";
import { discovery, PASS, plan } from "./support/scripted_agent.ts";

const bash = (command: string) => ({ name: "Bash", input: { command } });
const write = (file_path: string, content = "x\n") => ({ name: "Write", input: { file_path, content } });
const agent = (subagent_type: string, prompt: string, more = {}) => ({
  name: "Agent",
  input: { description: "Step", subagent_type, prompt, ...more },
});

async function claude(project, server, prompt, cwd = project.root) {
  const env = claudeEnv(server.url, project.home);
  // The folder is not a trusted one, so the client ignores the allow rules that `init` wrote.
  const flags = ["-p", "--permission-mode=acceptEdits", `--allowedTools=${ALLOW_RULES}`];
  const command = [join(await claudeBinDir(), "claude"), ...flags];
  const child = project.spawn(command, { env, cwd, stdin: "piped" });
  await new Blob([prompt]).stream().pipeTo(child.stdin);
  const { code, stdout, stderr } = await outputOf(child);
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** The reply of a role that only reads, known by its instructions. */
function readerReply({ system }: ModelRequest): string | undefined {
  if (system.includes("You turn a feature request")) return discovery();
  if (system.includes("You split a feature")) return plan("a", "b");
  if (system.includes("You decide whether")) return PASS;
  return system.includes("context-pack") || !system.includes("BLOCKED")
    ? "# Context\n\nText files under src/."
    : undefined;
}

/** Does as `next` prints, after the tool calls of `detour`. It holds no knowledge of the pipeline. */
function orchestrator(detour, background) {
  return ({ turn, lastToolResults }: ModelRequest) => {
    if (turn === 0) return { tools: [bash("agent-harness use --new 'add f' --id f")] };
    assert.ok(turn < 80, "The orchestrator goes round in circles");
    const said = lastToolResults.map(({ text }) => text).join("\n");
    const tools = detour(said);
    if (tools) return { tools };
    const jobs = [...said.matchAll(/subagent_type: (\S+)\nprompt:\n(.+(?:\nTASK.+)?)/g)];
    const more = background ? { run_in_background: true } : {};
    if (jobs.length > 0) return { tools: jobs.map(([, type, prompt]) => agent(type, prompt, more)) };
    if (said.includes("Commit it with")) return { tools: [bash("agent-harness complete")] };
    if (/is finished|waits for the user|End your turn|^refused|^error/m.test(said)) return { text: said };
    return { tools: [bash("agent-harness next")] };
  };
}

for (const background of [false, true]) {
  Deno.test(`/feature runs from discovery to commit, with subagents in the ${background ? "back" : "fore"}ground`, async () => {
    await using project = await initialised({ name: "My Projects (é)" });
    project.write("notes.txt", "mine\n");
    const refusals = new Map();
    const detours = [
      ["stage: discovery", agent("specialist-backend", "**FEATURE:** f\n**TASK-ID:** a")],
      ["stage: tasks", write(join(project.root, "specs/f/review.integration.1.json"), PASS)],
      ["stage: integration", bash("git add -A && git commit -m early")],
    ];
    const main = orchestrator((said) => {
      const index = detours.findIndex(([cue]) => said.includes(cue));
      return index >= 0 && [detours.splice(index, 1)[0][1]];
    }, background);
    // Neither developer gets an answer until both have asked, so the test hangs unless they run at once.
    const together = Promise.withResolvers();
    const working = new Set();

    await using server = startModelServer(async (request) => {
      for (const { text } of request.lastToolResults) {
        const rule = /agent-harness: \[(\S+)\]/.exec(text)?.[1];
        if (rule) refusals.set(rule, text);
      }
      if (!request.agentId) return main(request);
      const reply = readerReply(request);
      if (reply) return { text: reply };
      const [, task] = /TASK-ID: (\w+)/.exec(request.prompt);
      assert.match(request.prompt, /AC1: The feature works/);
      if (working.add(task).size === 2) together.resolve();
      await together.promise;
      const files = task === "a" ? ["src/b.txt", "src/a.txt"] : ["src/b.txt"];
      const file = files[request.turn];
      return file ? { tools: [write(join(project.root, file), `${task}\n`)] } : { text: "Done." };
    });
    assert.match(await claude(project, server, "/feature add f"), /The feature is finished/);

    assert.deepEqual([...refusals.keys()], ["R1", "control", "footprint", "commit"]);
    assert.match(refusals.get("footprint"), /src\/b.txt is outside the footprint of task a/);
    assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
    assert.equal(await project.git("show", "HEAD:src/b.txt"), "b");
    assert.equal(await project.git("status", "--porcelain"), "?? notes.txt");
    assert.ok(!project.has("specs/_active.json"));

    const journal = project.journal();
    assert.equal(journal.filter(({ type }) => type === "gated").length, 4);
    assert.equal(
      new Set(journal.filter(({ type }) => type === "call_started").map(({ session }) => session)).size,
      1,
    );
    const { status, spend } = await project.status();
    assert.equal(status, "done");
    assert.equal(spend.tokens, 110 * server.requests.filter(({ agentId }) => agentId).length);
  });
}

Deno.test("next refuses in a session that was started in a subfolder, where no hook loads", async () => {
  await using project = await initialised({ files: { "src/keep.txt": "" } });
  await using server = startModelServer(orchestrator(() => undefined, false));
  const said = await claude(project, server, "/feature add f", join(project.root, "src"));
  assert.match(said, /No hook has been heard from.*starts in a subfolder/s);
});

Deno.test("the loop's agents meet the gates, though init was never run", async () => {
  const results = [];
  await using server = startModelServer((request) => {
    results.push(...request.lastToolResults.map(({ text }) => text));
    const tools = [
      write("README2.md"),
      write("specs/f/approvals.json"),
      bash("sh -c 'git commit -am early'"),
      write("src/a.txt"),
    ][request.turn];
    return tools ? { tools: [tools] } : { text: "Done." };
  });
  await using project = await TestProject.create({
    config: { roles: { default: { provider: "scripted" }, developer: { provider: "claude" } } },
    path: [await claudeBinDir()],
  });
  Object.assign(project.env, claudeEnv(server.url, project.home));
  await project.queue();
  await project.run("loop");

  assert.deepEqual(results.map((text) => /agent-harness: \[(\S+)\]/.exec(text)?.[1]), [
    "footprint",
    "control",
    "commit",
    undefined,
  ]);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  assert.deepEqual(project.journal().filter(({ type }) => type === "strayed").map(({ files }) => files), [[
    "README2.md",
  ]]);
});
