// The export, through the built program, to a stand-in on loopback.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TestEngine } from "./support/engine.ts";
import { PROGRAM, TestProject } from "./support/project.ts";
import { fail, plan } from "./support/scripted_agent.ts";
import { exportersGone, TraceServer } from "./support/trace_server.ts";

const TRACES = "/api/public/otel/v1/traces";
const refusal = (status: number, headers = {}) => Response.json({ error: "No" }, { status, headers });
const failsOnce = {
  reviewer: ({ task, attempt }) => task === "a" && attempt === 1 ? fail("Too short") : undefined,
};

/** A feature that was committed with nothing configured, so all of it is the backlog. */
async function withBacklog(server: TraceServer, options = {}): Promise<TestEngine> {
  const project = await TestEngine.create({ onDisk: true, fakeChecks: true, script: failsOnce, ...options });
  await project.queuePlanned();
  await project.loopUntilDone();
  Object.assign(project.env, server.env);
  return project;
}

async function assertArrivedOnce(project: TestProject, server: TraceServer): Promise<void> {
  const [{ spans, scores }] = JSON.parse((await project.run("trace", "show", "f", "--json")).stdout).traces;
  assert.deepEqual(server.spans.map(({ spanId }) => spanId).sort(), spans.map(({ id }) => id).sort());
  assert.deepEqual(
    server.scores.map(({ observationId, name }) => `${observationId} ${name}`).sort(),
    scores.map(({ span, name }) => `${span} ${name}`).sort(),
  );
  const before = server.requests.length;
  assert.match((await project.run("trace", "export")).stdout, /^Nothing waits for Langfuse/);
  assert.equal(server.requests.length, before);
}

async function backlogFinding(project: TestProject) {
  const { findings } = JSON.parse((await project.try("doctor", "--json")).stdout);
  return findings.find(({ code }) => code.startsWith("export_"));
}

// A 400 and a 429 have tests of their own below.
Deno.test("with the server down the feature commits, and the backlog outlasts refusals to arrive once", async () => {
  await using server = new TraceServer();
  await using project = await TestProject.create({ script: failsOnce, env: server.env });
  await server.stop();
  await project.queuePlanned();
  await project.loopUntilDone();
  await exportersGone(project);
  async function assertWaits(cause: RegExp): Promise<void> {
    const { severity, message } = await backlogFinding(project);
    assert.deepEqual([severity, server.spans.length], ["warning", 0]);
    assert.match(message, /Waiting for Langfuse at .*: \d+ spans, \d+ scores, 1 dataset item\./);
    assert.match(message, cause);
  }
  await assertWaits(/could not be reached/);
  assert.equal((await project.try("trace", "export")).code, 1);

  server.start();
  for (const status of [401, 503]) {
    server.interfere = () => refusal(status);
    assert.equal((await project.try("trace", "export")).code, 1);
    await assertWaits(RegExp(`answered ${status}`));
  }

  server.interfere = undefined;
  await project.run("trace", "export");
  await assertArrivedOnce(project, server);
  assert.equal(server.items.size, 1);
  assert.equal((await backlogFinding(project)).severity, "info");
});

Deno.test("the loop exports as it goes, and ends while the server still keeps it waiting", async () => {
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
  await using server = new TraceServer();
  server.interfere = async () => {
    asked.resolve();
    await released.promise;
  };
  // The developer finishes only once spans have come, and the server answers only once the loop has gone.
  const script = { developer: () => asked.promise };
  await using project = await TestProject.create({ script, env: server.env });
  await project.queuePlanned();
  await project.loopUntilDone().finally(released.resolve);
  await exportersGone(project);
  await assertArrivedOnce(project, server);
});

for (const stores of [true, false]) {
  Deno.test(`spans that got no answer and were ${stores ? "stored" : "lost"} end up there once`, async () => {
    await using server = new TraceServer();
    await using project = await withBacklog(server);
    project.configure({ observability: { timeout: 1 } });
    const released = Promise.withResolvers();
    server.interfere = async (_, store) => {
      server.interfere = undefined;
      if (stores) store();
      await released.promise;
      return refusal(500);
    };
    const { code, stdout } = await project.try("trace", "export").finally(released.resolve);
    assert.equal(code, 1);
    assert.match(stdout, /gave no answer in 1 s/);
    await project.run("trace", "export");
    await assertArrivedOnce(project, server);
  });
}

Deno.test("Retry-After is sat out if short, and holds back later exports if long", async () => {
  await using server = new TraceServer();
  await using project = await withBacklog(server);
  const inAnHour = new Date(Date.now() + 3600_000).toUTCString();
  server.interfere = ({ path }) => {
    if (server.requests.length === 1) return refusal(429, { "retry-after": "1" });
    if (path.endsWith("/scores")) return refusal(429, { "retry-after": inAnHour });
  };
  assert.equal((await project.try("trace", "export")).code, 1);
  const [first, second] = server.requests;
  assert.ok(second.at - first.at >= 1000);
  assert.ok(server.spans.length > 0 && server.items.size === 1, "The limit on scores held up the rest");

  const before = server.requests.length;
  assert.match(
    (await project.try("trace", "export")).stdout,
    /\d+ scores\. It answered 429.*no next try before/,
  );
  assert.equal(server.requests.length, before);
});

Deno.test("one bad span does not block the rest, and two exporters at once send nothing twice", async () => {
  await using server = new TraceServer();
  await using project = await withBacklog(server);
  server.interfere = ({ path, text }) =>
    path === TRACES && text.includes('"name":"sealed"') ? refusal(400) : undefined;
  for (
    const { stdout } of await Promise.all([project.try("trace", "export"), project.try("trace", "export")])
  ) {
    assert.match(stdout, /Waiting for Langfuse at \S+ 1 span\. It answered 400/);
  }
  server.interfere = undefined;
  assert.match((await project.run("trace", "export")).stdout, /^Sent 1 span to/);
  await assertArrivedOnce(project, server);
});

Deno.test("content obeys the audit level, is redacted even at full, and is split to fit", async () => {
  await using server = new TraceServer();
  const secret = "correct-horse-battery";
  const script = {
    reviewer: ({ task, attempt }) => task === "a" && attempt === 1 ? fail(`Leaks ${secret}`) : undefined,
  };
  await using project = await withBacklog(server, { script, env: { DEPLOY_TOKEN: secret } });
  const folder = ".git/agent-harness/features/f/calls";
  for (const { call } of project.journal().filter(({ type }) => type === "call_started")) {
    const long = `${secret} ${"語 ".repeat(40_000)}`;
    project.write(`${folder}/${call}.json`, JSON.stringify({ level: "full", prompt: long, reply: long }));
  }
  const everything = () => JSON.stringify([server.spans, server.scores, [...server.items]]);

  await project.run("trace", "export");
  assert.doesNotMatch(everything(), /Leaks|語|add f|check\.sh|observation\.(in|out)put/);
  assert.match(everything(), /review: fail \(mechanical\)/);

  Deno.removeSync(join(project.root, ".git/agent-harness/export"), { recursive: true });
  server.requests.length = 0;
  await project.exec([PROGRAM, "trace", "export"], { env: { HARNESS_AUDIT_LEVEL: "full" } });
  assert.match(everything(), /\[REDACTED\] 語/);
  assert.match([...server.items.values()][0].expectedOutput.findings, /Leaks \[REDACTED\]/);
  assert.ok(!everything().includes(secret));
  assert.ok(server.requests.filter(({ path }) => path === TRACES).length > 1);
  assert.ok(server.requests.every(({ bytes }) => bytes < 1_010_000));
});

Deno.test("an escalation's dataset item is brought up to date when a person answers", async () => {
  await using server = new TraceServer();
  const script = {
    reviewer: ({ task, attempt }) => task === "a" && attempt === 1 ? fail("Which?", "ambiguity") : undefined,
  };
  await using project = await TestProject.create({ script, env: server.env });
  const labels = () =>
    [...server.items.values()].map(({ metadata: it }) =>
      `${it.case} ${it.failure_class} ${it.attempts} ${it.resolution}`
    );
  await project.queuePlanned(plan("a", "b"));
  await project.loopUntilParked();
  await exportersGone(project);
  assert.deepEqual(labels(), ["f/a.1 ambiguity 1 open", "f/escalation-1 ambiguity 1 open"]);

  await project.run("answer", "f", "The first");
  await project.loopUntilDone();
  await exportersGone(project);
  assert.deepEqual(labels(), ["f/a.1 ambiguity 2 answered", "f/escalation-1 ambiguity 2 answered"]);
  await assertArrivedOnce(project, server);
});

Deno.test("a collector gets spans alone, by the OTEL_ variables; old and foreign ones stay behind", async () => {
  await using server = new TraceServer();
  await using project = await TestEngine.create({ onDisk: true, fakeChecks: true });
  await project.queuePlanned();
  await project.loopUntilDone();
  const unset = await project.try("trace", "export");
  assert.deepEqual([unset.code, project.has(".git/agent-harness/export")], [2, false]);
  assert.match(unset.stderr, /No endpoint is configured/);

  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${server.url}/`,
    OTEL_EXPORTER_OTLP_HEADERS: "x-team=a%20b+c",
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
    OTEL_SERVICE_NAME: "nightly",
  };
  Object.assign(project.env, env);
  const seen = [];
  server.interfere = (request) => void seen.push(request);
  await project.run("trace", "export");
  assert.deepEqual(seen.map(({ path, headers }) => [path, headers.get("x-team")]), [["/v1/traces", "a b+c"]]);
  assert.match(seen[0].text, /"service\.name","value":\{"stringValue":"nightly"/);

  await project.git("merge", "feature/f");
  await project.git("clone", "--quiet", ".", "../clone");
  const inClone = (...args) =>
    project.exec([PROGRAM, "trace", ...args], { cwd: join(project.scratch, "clone") });
  assert.match((await inClone("show", "f")).stdout, /^f .*committed\n.* {4}task a /s);
  assert.match((await inClone("export")).stdout, /^Nothing waits/);

  Deno.removeSync(join(project.root, ".git/agent-harness/export"), { recursive: true });
  project.edit(".git/agent-harness/features/f/journal.jsonl", /"at":"\d{4}/g, '"at":"2020');
  assert.match((await project.run("trace", "export")).stdout, /^Nothing waits/);
  assert.equal(seen.length, 1);
});
