// Whole features run by the real Claude Code CLI, as they arrive at a stand-in for Langfuse. The model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { ALLOW_RULES } from "../src/tools/install/permissions.ts";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { initialised } from "./support/client_session.ts";
import { type ModelRequest, startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";
import { discovery, fail, PASS, plan } from "./support/scripted_agent.ts";
import { exportersGone, metadataOf, TraceServer } from "./support/trace_server.ts";

const write = (file_path, content) => ({ name: "Write", input: { file_path, content } });
const bash = (command) => ({ name: "Bash", input: { command } });
const SESSION = "0b5f1c0e-7a57-4c55-9d0e-3f6f0c1d2e3a";

/** Plays every role, with other usage on each turn. Task `a` tries to commit, and fails its first review. */
function team() {
  const sent = { input: 0, output: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  let turns = 0;
  function act({ system, prompt, turn }: ModelRequest) {
    const task = /TASK-ID: (\w+)/.exec(prompt)?.[1];
    const isFirst = task === "a" && !/Findings on attempt|Earlier findings/.test(prompt);
    if (system.includes("You turn a feature request")) return { text: discovery() };
    if (system.includes("You split a feature")) {
      return { text: plan("a", { id: "b", agent: "specialist-frontend" }) };
    }
    if (system.includes("You decide whether")) return { text: isFirst ? fail("Too short") : PASS };
    if (!task) return { text: "# Context\n\nText files under src/." };
    if (turn > 0) return { text: "Done." };
    return {
      tools: isFirst
        ? [write("src/a.txt", "a\n"), bash("git commit -m early")]
        : [bash(`mkdir -p src && echo more >> src/${task}.txt`)],
    };
  }
  function answer(request: ModelRequest) {
    const usage = {
      input_tokens: 1000 + 37 * ++turns,
      output_tokens: 50 + 7 * turns,
      cache_read_input_tokens: 9000 + turns,
      cache_creation_input_tokens: 300 + 3 * turns,
    };
    for (const [index, key] of Object.keys(sent).entries()) sent[key] += Object.values(usage)[index];
    return { ...act(request), usage };
  }
  return { sent, answer };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const generations = ({ spans }: TraceServer) => spans.filter((span) => metadataOf(span, "kind") === "call");

function usageIn(langfuse: TraceServer) {
  const usages = generations(langfuse).map(({ attributes }) =>
    JSON.parse(attributes["langfuse.observation.usage_details"])
  );
  return Object.fromEntries(
    Object.keys(usages[0]).map((key) => [key, sum(usages.map((usage) => usage[key]))]),
  );
}

/** Each span as the names from the root down to it. Fails on a span that came twice, or lies outside its parent. */
function pathsIn({ spans }: TraceServer): string[] {
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  assert.equal(byId.size, spans.length);
  const pathOf = ({ name, parentSpanId, startTimeUnixNano: start, endTimeUnixNano: end }) => {
    if (!parentSpanId) return name;
    const parent = byId.get(parentSpanId);
    assert.ok(
      parent.startTimeUnixNano <= start && end <= parent.endTimeUnixNano,
      `${name} is not within ${parent.name}`,
    );
    return `${pathOf(parent)} > ${name}`;
  };
  return spans.map(pathOf);
}

Deno.test("a feature from the loop arrives whole, with the model's token totals and the figures of metrics", async () => {
  const model = team();
  await using server = startModelServer(model.answer);
  await using langfuse = new TraceServer();
  const config = { roles: { developer: { allow: ["mkdir", "echo"] } }, audit: { level: "redacted" } };
  await using project = await TestProject.create({ config, path: [await claudeBinDir()], env: langfuse.env });
  Object.assign(project.env, claudeEnv(server.url, project.home));
  await project.queue();
  await project.loopUntilDone();
  await exportersGone(project);

  assert.deepEqual(usageIn(langfuse), model.sent);
  const paths = pathsIn(langfuse);
  const inTask = "f > tasks > task specialist-backend >";
  for (
    const path of [
      "f > discovery > interviewer",
      "f > approval > gate approval",
      "f > baseline > check test",
      `${inTask} developer > Write`,
      `${inTask} developer > gate Bash`,
      `${inTask} check test`,
      `${inTask} verdict`,
      "f > integration > reviewer",
    ]
  ) assert.ok(paths.includes(path), `${path} is not among\n${paths.join("\n")}`);
  const calls = generations(langfuse).map(({ attributes }) => attributes);
  assert.ok(calls.every((call) => call["langfuse.observation.model.name"] === server.requests[0].model));
  assert.match(calls.at(-1)["langfuse.observation.input"], /TASK-ID: integration/);
  assert.equal(calls.at(-1)["langfuse.observation.output"], PASS);
  assert.deepEqual([...langfuse.items.values()].map(({ metadata }) => metadata), [
    { case: "f/a.1", kind: "review", failure_class: "mechanical", attempts: 2, resolution: "fixed" },
  ]);

  // The three dashboards, built as docs/reference/traces.md says.
  const { spend, specialists, features: [{ burndown }] } = JSON.parse(
    (await project.run("metrics", "--json")).stdout,
  );
  const nameOf = (id) => langfuse.spans.find(({ spanId }) => spanId === id).name;
  const scores = (name, of?) =>
    langfuse.scores.filter((it) => it.name === name && (!of || nameOf(it.observationId) === of)).map((it) =>
      it.value
    );
  const cost = sum(calls.map((call) => JSON.parse(call["langfuse.observation.cost_details"]).total));
  assert.ok(cost > 0 && Math.abs(cost - spend.cost_usd) < 1e-9);
  // Calls that overlap can arrive in either order.
  assert.deepEqual(
    generations(langfuse).map((span) => Number(metadataOf(span, "tokens_spent"))).sort((a, b) => a - b),
    burndown.points.map(({ tokens }) => tokens),
  );
  assert.equal(Math.max(...scores("budget_spent_pct")), 100 * spend.tokens / burndown.budget);
  assert.equal(specialists.length, 2);
  for (const { specialist, tokens_per_passing_task, actual_to_estimate } of specialists) {
    const total = (name) => sum(scores(name, `task ${specialist}`));
    assert.equal(total("task_tokens") / total("task_passed"), tokens_per_passing_task);
    assert.equal(total("task_actual") / total("task_estimate"), actual_to_estimate);
  }
  assert.deepEqual(scores("review_passed").sort(), [0, 1, 1, 1]);

  const { stdout } = await project.run("trace", "show", "f");
  assert.match(
    stdout,
    /^ {6}developer +█+ +[\d.]+s +\$[\d.]+, [\d,]+ tokens · claude\S+ · Write, Bash$/m,
    stdout,
  );
  assert.match(stdout, /^ {6}verdict +◆ +review: fail \(mechanical\) · src\/a\.txt: Too short$/m, stdout);

  const { estimate, spend: replayed, results } = JSON.parse(
    (await project.run("regress", "run", "-y", "--json")).stdout,
  );
  assert.deepEqual([estimate.calls, replayed.calls, results[0].comparison], [1, 1, "same"]);
  assert.ok(estimate.cost_usd > 0 && replayed.cost_usd > 0);
  assert.match((await project.run("trace", "export")).stdout, /^Nothing waits/);
  const capped = await project.try("regress", "run", "-y", "--max-cost", "0.0001");
  assert.equal(capped.code, 2);
  assert.match(capped.stdout, /not run: Stopped at --max-cost/);
});

/** Does as `next` prints. */
function orchestrator({ turn, lastToolResults }: ModelRequest) {
  assert.ok(turn < 60, "The orchestrator goes round in circles");
  const said = lastToolResults.map(({ text }) => text).join("\n");
  const tools = [...said.matchAll(/subagent_type: (\S+)\nprompt:\n(.+(?:\nTASK.+)?)/g)]
    .map(([, subagent_type, prompt]) => ({
      name: "Agent",
      input: { description: "Step", subagent_type, prompt },
    }));
  if (tools.length > 0) return { tools };
  if (/is finished|waits for the user|End your turn|^refused|^error/m.test(said)) return { text: said };
  return { tools: [bash(`agent-harness ${said.includes("Commit it with") ? "complete" : "next"}`)] };
}

Deno.test("a feature run in place arrives under the client's session, and leaves its case too", async () => {
  const model = team();
  await using server = startModelServer((request) =>
    request.agentId ? model.answer(request) : orchestrator(request)
  );
  await using langfuse = new TraceServer();
  await using collector = new TraceServer();
  const config = { observability: { endpoint: collector.url } };
  await using project = await initialised({ config, env: langfuse.env });
  await project.queue();
  await project.run("use", "f");
  const claude = join(await claudeBinDir(), "claude");
  const flags = [
    `--session-id=${SESSION}`,
    "--permission-mode=acceptEdits",
    `--allowedTools=${ALLOW_RULES},Bash(mkdir:*),Bash(echo:*)`,
  ];
  const ran = await project.exec([claude, "-p", "Go on", ...flags], {
    env: claudeEnv(server.url, project.home),
  });
  assert.equal((await project.status()).status, "done", ran.stdout + ran.stderr);
  await exportersGone(project);

  assert.deepEqual(usageIn(langfuse), model.sent);
  assert.ok(pathsIn(langfuse).includes("f > tasks > task specialist-backend > developer > Write"));
  assert.deepEqual(pathsIn(collector).sort(), pathsIn(langfuse).sort());
  const { output, ...inputs } = model.sent;
  const total = (name) =>
    sum(generations(collector).map(({ attributes }) => Number(attributes[`gen_ai.usage.${name}`])));
  assert.deepEqual([total("input_tokens"), total("output_tokens")], [sum(Object.values(inputs)), output]);
  for (const { attributes } of [...generations(langfuse), langfuse.spans.find(({ name }) => name === "f")]) {
    assert.equal(attributes["langfuse.session.id"], SESSION);
  }
  assert.ok(
    generations(langfuse).every(({ attributes }) =>
      /^claude/.test(attributes["langfuse.observation.model.name"])
    ),
  );
  assert.match((await project.run("trace", "show", SESSION)).stdout, /^f +█/);
  assert.match((await project.run("regress", "list")).stdout, /^f\/a\.1 +mechanical +2 +fixed +review/m);
  project.agent.script.reviewer = ({ read }) => read("src/a.txt") === "a\n" ? fail("Too short") : PASS;
  assert.match((await project.run("regress", "run", "-y")).stdout, /^1 same/m);
});
