// A person's decision that crosses with a call, a commit, a crash or another question.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openProject } from "../src/engine/feature/project.ts";
import { openHarness } from "../src/engine/harness/harness.ts";
import { errorOf, TestEngine } from "./support/engine.ts";
import { fail, plan } from "./support/scripted_agent.ts";

const NEVER = new Promise(() => {});

Deno.test("a note outlasts a developer's call that is cut short", async () => {
  await using project = await TestEngine.create();
  await project.queue();
  await project.loop();
  await project.feature().revise("Say it in French");
  const stop = new AbortController();
  project.agent.script.developer = () => (stop.abort(), NEVER);
  await project.loop({ signal: stop.signal });
  project.agent.script.developer = ({ write }) => (write("src/a.txt", "bonjour\n"), "Done.");
  await project.loopUntilDone();
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "bonjour");
});

Deno.test("feedback that comes while the planner works gets a plan of its own", async () => {
  await using project = await TestEngine.create();
  await project.queue("f", { autoApprove: false });
  await project.loopUntilParked();
  await project.feature().reject("Shorter");
  project.agent.script.planner = async ({ prompt }) => {
    if (!prompt.includes("Call it b")) await project.feature().revise("Call it b");
    return plan(prompt.includes("Call it b") ? "b" : "a");
  };
  assert.equal((await project.loopUntilParked()).evidence[0], "task b: src/b.txt");
});

Deno.test("finished work that a new plan leaves out is not committed", async () => {
  await using project = await TestEngine.create({
    script: {
      planner: () => plan("a", "b"),
      developer: ({ task }) => task === "b" ? "BLOCKED: How?" : undefined,
    },
  });
  await project.queue("f", { autoApprove: false });
  await project.loopUntilParked();
  await project.feature().approve();
  await project.loopUntilParked();
  await project.feature().reject("Wrong approach");
  project.agent.script.planner = () => plan("c");
  assert.match((await project.loopUntilParked()).evidence.join("\n"), /task a has left the plan/);
  await project.feature().approve();
  await project.loopUntilDone();
  assert.deepEqual(await project.committedFiles(), ["src/c.txt"]);
  const kept = ".git/agent-harness/features/f/leftovers";
  const [{ name }] = Deno.readDirSync(join(project.root, kept));
  assert.match(project.read(`${kept}/${name}`), /^\+f a, attempt 1$/m);
});

Deno.test("a note that comes while the commit is being made holds the commit back", async () => {
  await using project = await TestEngine.create({
    script: { developer: ({ task, write }) => (write("src/a.txt", `${task}\n`), "Done.") },
  });
  await project.queue();
  let noted;
  await project.loop({
    onEntry: (entry) => noted ??= entry.type === "sealed" ? project.feature().revise("In French") : undefined,
  });
  assert.equal((await noted).how, "noted");
  assert.match(project.agent.callsOf("developer")[1].prompt, /In French/);
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "integration");
  assert.equal(await project.git("rev-list", "--count", "main..feature/f"), "1");
});

Deno.test("an amendment and another question are answered each by itself", async () => {
  await using project = await TestEngine.create({ script: { reviewer: () => fail("Why?", "ambiguity") } });
  await project.queue();
  await project.loopUntilParked();
  const kind = async () => (await project.status()).question?.kind;
  const widen = () => project.feature().amend({ reason: "More", allow: ["docs/"] });

  await widen();
  assert.match(
    await errorOf(project.feature().approve({ subject: "confirmation" })),
    /has no confirmation/,
  );
  await project.feature().reject("No docs");
  assert.equal(await kind(), "failure");
  await widen();
  await project.feature().answer("Because");
  assert.equal(await kind(), "amendment");
});

Deno.test("prune saves the work of an abandoned feature whose loop died", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: { reviewer: () => fail("Why?", "ambiguity") },
  });
  await project.queue();
  await project.loopUntilParked();
  {
    await using _dying = await (await openProject(project.root)).store.lease("f");
    await project.feature().abandon();
  }
  await project.harness.prune();
  assert.match(Deno.readTextFileSync(join(project.root, "specs/f/abandoned.patch")), /src\/a\.txt/);
});

Deno.test("a note after a crash between the branch's move and its entry leads to a new commit in its place", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: { developer: ({ task, write }) => (write("src/a.txt", `${task}\n`), "Done.") },
  });
  await project.queuePlanned();
  const { store } = await openProject(project.root);
  const append = store.append.bind(store);
  store.append = (journal, position, lines) =>
    lines.some((line) => JSON.parse(line).type === "committed")
      ? Promise.reject(new Error("Crashed"))
      : append(journal, position, lines);
  await (await openHarness(project.root, { store })).runQueue({});
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "a");

  await project.feature().revise("In French");
  await project.loopUntilDone();
  assert.equal(await project.git("show", "feature/f:src/a.txt"), "integration");
  assert.equal(await project.git("rev-list", "--count", "main..feature/f"), "1");
});
