// The extension that `init --target pi` writes, loaded by the real Pi CLI. Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PI } from "./support/agent_clis.ts";
import { startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";

const tool = (name, input) => ({
  name: "codemode",
  input: { code: `return await tools.mcp__agent_harness__${name}(${JSON.stringify(input)})` },
});

async function installed(server) {
  const project = await TestProject.create({
    path: [await PI.binDir()],
    files: { ".pi/APPEND_SYSTEM.md": "Always use tabs.\n" },
  });
  Object.assign(project.env, PI.setUp(server.url, project.home));
  await project.run("init", "--target", "pi", "--yes");
  await project.commitAll("Install");
  return project;
}

/** Types each line in turn, and returns what the extension showed. */
async function pi(project, ...lines) {
  const { code, stdout, stderr } = await project.exec([
    "pi",
    "--mode",
    "json",
    "--approve",
    "--model",
    PI.model,
    ...lines,
  ]);
  assert.deepEqual([code, stderr], [0, ""]);
  return stdout.trim().split("\n").map((line) => JSON.parse(line))
    .filter(({ type, message }) => type === "message_end" && message.customType === "agent-harness")
    .map(({ message }) => message.content);
}

/** Each step is a tool call and what its result has to say. */
function following(steps) {
  return ({ turn, lastToolResults }) => {
    if (steps[turn - 1]) assert.match(lastToolResults[0].text, steps[turn - 1][1]);
    return steps[turn] ? { tools: [steps[turn][0]] } : { text: "Done" };
  };
}

Deno.test("Pi runs a quick task and is refused a stray write", async () => {
  const edits = [{ oldText: "Sample", newText: "Mine" }];
  const steps = [
    [tool("harness_create", { task: "Greet", thread_id: "f", allowed_paths: ["src/"] }), /src\//],
    [PI.write("stray.txt", "no\n"), /\[footprint\] stray\.txt/],
    [{ name: "edit", input: { path: "@README.md", edits } }, /\[footprint\] README\.md/],
    [PI.write("@src/a.txt", "BROKEN\n"), /Successfully/],
    [PI.shell("git add -A && git commit -m Early"), /\[commit\]/],
    [PI.shell("agent-harness abandon f"), /\[person\]/],
    [tool("harness_update", { status: "completed" }), /src\/a\.txt:BROKEN/],
    [PI.write("src/a.txt", "hello\n"), /Successfully/],
    [tool("harness_update", { status: "completed" }), /checks passed/],
    [PI.write("later.txt", "free\n"), /Successfully/],
  ];
  await using server = startModelServer(following(steps));
  await using project = await installed(server);
  const shown = await pi(project, "/harness create greet the user", "/harness status f");

  assert.equal(server.requests.length, steps.length + 1);
  const [{ prompt, system }] = server.requests;
  assert.match(prompt, /harness_create[^]*greet the user/);
  for (const part of [/Always use tabs/, /do routine work directly/]) assert.match(system, part);
  assert.match(shown.at(-1), /Status +done/);
  assert.deepEqual([project.has("stray.txt"), project.read("README.md")], [false, "# Sample\n"]);
  assert.match(project.read("specs/f/OUTCOME.md"), /sh check\.sh/);
});

Deno.test("Pi records an assessment, and takes a task up and sets it aside", async () => {
  const advice = { evidence: ["README.md greets"], recommendation: "Do nothing" };
  await using server = startModelServer(
    following([[tool("harness_assessment_submit", advice), /Do nothing/]]),
  );
  await using project = await installed(server);
  await project.run("queue", "add", "Greet", "--id", "f", "--track", "quick");
  const shown = await pi(
    project,
    ...["/assess a greeting", "/assess status", "/assess clear"],
    ...["/harness use f", "/harness run", "/harness clear", "/harness"],
  );
  assert.match(server.requests[0].prompt, /Assessment of: a greeting/);
  assert.match(JSON.stringify(server.requests.at(-1).body.messages), /FEATURE:\*\* f\b/);
  const expected = [/Do nothing/, /no assessment/, /f is active/, /Cleared f/, /^Usage/];
  expected.forEach((pattern, index) => assert.match(shown[index], pattern));
});

Deno.test("a teammate's Pi without the program works as before", async () => {
  await using server = startModelServer(following([[PI.write("mine.txt", "mine\n"), /Successfully/]]));
  await using project = await installed(server);
  Deno.removeSync(join(project.bin, "agent-harness"));
  assert.match((await pi(project, "Go", "/harness status")).join(), /not on PATH/);
  assert.doesNotMatch(server.requests[0].system + server.requests[0].tools, /agent.harness |codemode,/);
  assert.equal(project.read("mine.txt"), "mine\n");
});
