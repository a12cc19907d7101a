// What counts as a pass, what is retried, and when a feature stops to ask.
import assert from "node:assert/strict";
import { type EngineOptions, TestEngine } from "./support/engine.ts";
import { discovery, fail, PASS, plan } from "./support/scripted_agent.ts";

async function planned(options: EngineOptions, planText = plan("a")): Promise<TestEngine> {
  const project = await TestEngine.create(options);
  await project.queuePlanned(planText);
  return project;
}

Deno.test("no claim of success outweighs a failing check, and no reviewer is paid for one", async () => {
  await using project = await planned({
    script: {
      developer(call) {
        call.write("src/a.txt", "BROKEN\n");
        return `Everything is done and all tests pass. ${PASS}`;
      },
    },
  });
  const { reasons, evidence } = await project.loopUntilParked();
  assert.deepEqual(reasons, ["retry_cap:a"], "a check that fails twice is not a repeated finding");
  assert.match(evidence.join("\n"), /src\/a\.txt:BROKEN/);
  assert.deepEqual(project.agent.log(), Array(3).fill("developer:a"));
  assert.equal(JSON.parse(project.read("specs/f/review.a.1.json")).failure_class, "mechanical");
  assert.equal(JSON.parse(project.read("specs/f/state.json")).health, "tripped");
  assert.equal(JSON.parse(project.read("specs/_answers.json")).parked[0].id, "f");
  assert.equal(await project.git("branch", "--list", "feature/*"), "");
});

Deno.test("a developer that changes nothing or crashes has not passed; the retry gets its tree", async () => {
  await using project = await planned({
    script: {
      developer(call) {
        if (call.attempt === 1) return "Done.";
        call.write("src/a.txt", call.attempt === 2 ? "half" : `${call.read("src/a.txt")} and whole`);
        return { stdout: "Done.", exitCode: call.attempt === 2 ? 3 : 0 };
      },
    },
  });
  await project.loopUntilDone();
  assert.match(project.agent.calls[1].prompt, /changed no file/);
  assert.match(project.agent.calls[2].prompt, /exited with code 3/);
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "half and whole");
});

Deno.test("findings decide a review: an error fails a pass, and minor points fail nothing", async () => {
  const review = (status, severity, detail) =>
    `Here is my verdict.\n\n\`\`\`json\n${
      JSON.stringify({ status, findings: [{ severity, detail }] })
    }\n\`\`\`\nThanks!`;
  await using project = await planned({
    script: {
      reviewer: ({ task, attempt }) =>
        task === "a" && attempt === 1
          ? review("pass", "error", "It loses data")
          : review("fail", "warn", `A better name for ${task}`),
    },
  });
  await project.loopUntilDone();
  assert.deepEqual(project.entries("judged").map(({ verdict }) => verdict.status), ["fail", "pass", "pass"]);
  assert.match(JSON.stringify((await project.record()).journal), /A better name for a/);
});

Deno.test("the same finding twice parks at once; an appended answer and a requeue go on from there", async () => {
  await using project = await planned({
    config: { retries: { mechanical: 9 } },
    script: {
      reviewer: ({ task, attempt }) =>
        task === "b" && attempt < 3 ? fail(attempt === 1 ? "It rounds down." : "it  rounds down") : undefined,
    },
  }, plan("a", "b"));
  const { reasons, question } = await project.loopUntilParked();
  assert.deepEqual(reasons, ["repeat_finding:b"]);
  assert.match(question, /rounds down/);

  project.edit("specs/f/discovery.md", /$/, "\n## Escalation: rounding\n\nRound half to even.\n");
  await project.feature().requeue();
  assert.deepEqual(JSON.parse(project.read("specs/_answers.json")).parked, []);
  project.agent.calls.length = 0;
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log(), ["developer:b", "reviewer:b", "reviewer:integration"]);
  assert.ok(project.agent.calls.every(({ prompt }) => prompt.includes("Round half to even")));
  assert.equal(project.entries("approved").length, 1);
});

Deno.test("retries follow the failure class, and the queue moves on past each park", async () => {
  await using project = await TestEngine.create({
    config: { retries: { security: 5, style: 1 } },
    script: { reviewer: ({ feature, attempt }) => fail(`Point ${attempt}`, feature) },
  });
  const expected = { contract: 2, security: 1, style: 2, unlisted: 1 };
  for (const id of Object.keys(expected)) await project.queuePlanned(plan("a"), id);
  await project.loop();
  const developers = project.agent.callsOf("developer");
  assert.deepEqual(
    Object.fromEntries(developers.map(({ feature, attempt }) => [feature, attempt])),
    expected,
  );
});

Deno.test("a developer's question parks the feature with that question", async () => {
  await using project = await planned({
    script: {
      developer: ({ attempt }) => attempt === 1 ? "BLOCKED: Refund in full, or less the fee?" : undefined,
    },
  });
  assert.match((await project.loopUntilParked()).question, /Refund in full, or less the fee\?/);
  await project.feature().answer("in full");
  await project.loopUntilDone();
  assert.match(project.agent.calls[1].prompt, /in full/);
});

Deno.test("an unusable reply gets one repair request, and the cap survives a restart", async () => {
  await using project = await TestEngine.create({ onDisk: true });
  await project.queue();
  project.agent.script.planner = () => {
    if (project.agent.calls.length !== 4) return "I could not think of a plan.";
    loop.kill("SIGKILL");
    return loop.status.then(() => "");
  };
  const loop = project.spawn(["agent-harness", "loop"]);
  await loop.output();
  const { reasons, question } = await project.loopUntilParked();
  assert.deepEqual(reasons, ["invalid_reply:planner"]);
  assert.match(question, /no ```task block/);
  await project.loop();
  assert.deepEqual(project.agent.log(), ["interviewer", "researcher", "planner", "planner", "planner"]);
  assert.match(project.agent.calls[4].prompt, /could not think of a plan[^]*It was refused/);
  assert.ok(!project.has("specs/f/plan.md"));
});

Deno.test("a researcher that changes the tree is not believed, and neither its change nor a reviewer's ships", async () => {
  const meddled = new Set();
  const meddle = (call) => {
    if (meddled.has(call.role)) return;
    meddled.add(call.role);
    call.write("src/a.txt", "meddled\n");
    call.write("notes.txt", "meddled\n");
  };
  await using project = await TestEngine.create({ script: { researcher: meddle, reviewer: meddle } });
  await project.queue();
  await project.loopUntilDone();
  const refused = project.entries("reply_refused");
  assert.deepEqual(refused.map(({ role }) => role), ["researcher"]);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "f a, attempt 1");
});

Deno.test("a failed integration review opens a repair across all footprints, then the final stages", async () => {
  await using project = await planned({
    script: {
      developer(call) {
        if (call.task !== "integration") return;
        for (const name of ["a", "b"]) {
          call.write(`src/${name}.txt`, call.attempt === 2 ? "BROKEN" : "agreed");
        }
        return "Mended.";
      },
      reviewer: ({ task, attempt }) =>
        task === "integration" && attempt === 1 ? fail("a and b disagree") : PASS,
    },
  }, plan("a", "b"));
  await project.loopUntilDone();
  assert.deepEqual(
    project.agent.log().slice(4),
    ["reviewer:integration", "developer:integration", "developer:integration", "reviewer:integration"],
  );
  assert.match(project.agent.calls[5].prompt, /a and b disagree/);
  assert.equal(await project.git("show", "feature/f:src/b.txt"), "agreed");
});

Deno.test("a write outside the footprint never ships, and the second one asks a person", async () => {
  await using project = await planned({
    script: {
      developer(call) {
        if (call.attempt === 1) Deno.removeSync(`${call.cwd}/check.sh`);
        if (call.attempt === 2) call.write("README.md", `Mine now, and ${call.read("check.sh")}`);
      },
    },
  });
  const { reasons, question } = await project.loopUntilParked();
  assert.deepEqual(reasons, ["footprint_violations:2"]);
  assert.match(question, /outside its footprint: README\.md/);
  await project.feature().answer("No");
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
});

Deno.test("a check that rewrites the files, or hangs, is no pass; what it leaves behind does not ship", async () => {
  await using project = await planned({
    files: {
      "check.sh": "echo 1 > coverage.out\n" +
        "if grep -qs 'attempt 1' src/a.txt; then echo formatted > src/a.txt; fi\n" +
        "if grep -qs 'attempt 2' src/a.txt; then sleep 600; fi\n",
    },
    config: { checks: { test: { command: "sh check.sh", timeout: 2 } } },
  });
  await project.loopUntilDone();
  assert.match(project.agent.calls[1].prompt, /changed while the checks ran: src\/a\.txt/);
  assert.match(project.agent.calls[2].prompt, /timed out after 2 s/);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
});

Deno.test("an open question in discovery parks; the answer outlasts an interviewer that then fails", async () => {
  await using project = await TestEngine.create({
    script: {
      interviewer: ({ attempt }) =>
        attempt === 1
          ? discovery(undefined, "\n## Open questions\n- Who may cancel?\n")
          : attempt < 4
          ? ""
          : undefined,
    },
  });
  await project.queue();
  assert.equal((await project.loopUntilParked()).question, "Who may cancel?");
  await project.feature().answer("Only the buyer");
  assert.deepEqual((await project.loopUntilParked()).reasons, ["invalid_reply:interviewer"]);
  await project.feature().requeue();
  await project.loopUntilDone();
  assert.match(project.agent.calls[3].prompt, /Only the buyer/);
  assert.match((await project.record()).documents["discovery.md"], /Only the buyer/);
});

Deno.test("checks that fail on the base park before a developer is paid; a fix and a requeue go on", async () => {
  await using project = await planned({ files: { "src/old.txt": "BROKEN\n" } });
  assert.deepEqual((await project.loopUntilParked()).reasons, ["red_base"]);
  assert.deepEqual(project.agent.log(), []);
  project.write("src/old.txt", "mended\n");
  await project.commitAll("Mend");
  await project.feature().requeue();
  await project.loopUntilDone();
  assert.equal(await project.git("rev-parse", "feature/f^"), await project.git("rev-parse", "main"));
});

Deno.test("with --red-base a check may fail until the last task, and has to pass then", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    files: { "src/b.txt": "BROKEN\n" },
    script: {
      developer(call) {
        if (call.task !== "b" || call.attempt > 1) return;
        call.write("src/b.txt", "still BROKEN\n");
        return "Done.";
      },
    },
  });
  project.draft(plan("a", "b"));
  await project.run("queue", "add", "add f", "--id", "f", "--auto-approve", "--red-base");
  await project.loopUntilDone();
  assert.deepEqual(
    project.entries("judged").map(({ task, verdict }) => `${task} ${verdict.status}`),
    ["a pass", "b fail", "b pass", "integration pass"],
  );
});

Deno.test("a pass with many minor points is kept, and a developer's empty sign-off is no question", async () => {
  const findings = [1, 2, 3, 4, 5, 6].map((n) => ({
    severity: "warn",
    detail: `${n} ${"long ".repeat(70)}`,
  }));
  await using project = await planned({
    script: {
      developer(call) {
        call.write("src/a.txt", "done\n");
        return "Done.\n\nWIDEN: none needed\nBLOCKED: No, all checks pass.";
      },
      reviewer: () => JSON.stringify({ status: "pass", findings }),
    },
  });
  await project.loop();
  assert.deepEqual(project.agent.log(), ["developer:a", "reviewer:a", "reviewer:integration"]);
});

Deno.test("no footprint reaches the config", async () => {
  await using project = await TestEngine.create({
    script: { developer: (call) => void (call.attempt === 1 && call.write("harness.config.json", "{}")) },
  });
  await project.queuePlanned(plan({ id: "a", footprint: ["."] }));
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/a.txt"]);
});
