// What is kept to save time has to lapse with whatever it followed from.
import assert from "node:assert/strict";
import { initialised, started } from "./support/client_session.ts";
import { TestEngine } from "./support/engine.ts";
import { TestProject } from "./support/project.ts";
import { discovery, plan } from "./support/scripted_agent.ts";

/** Counts the runs of the check on the base, which has no src/. */
async function counting(script = {}) {
  const seen = { runs: 0, isBroken: false };
  const project = await TestEngine.create({
    files: { ".gitignore": ".env\n" },
    script: {
      ...script,
      check({ cwd }) {
        if (![...Deno.readDirSync(cwd)].some(({ name }) => name === "src")) seen.runs++;
        return { stdout: "", exitCode: Number(seen.isBroken) };
      },
    },
  });
  const configure = (more = {}) =>
    project.configure({ checks: { test: project.probe("check") }, workspace: { copy: [".env"] }, ...more });
  project.write(".env", "A=1\n");
  configure();
  return { project, seen, configure };
}

Deno.test("a base is tried once, and again when a copy, the sandbox or the environment changes", async () => {
  const { project, seen, configure } = await counting();
  await using _project = project;
  const runsAfter = async (...ids) => {
    for (const id of ids) await project.queuePlanned(plan("a"), id);
    await project.loop({ parallel: 2 });
    for (const id of ids) assert.equal((await project.status(id)).status, "done");
    return seen.runs;
  };
  assert.equal(await runsAfter("a", "b"), 1);
  assert.equal(await runsAfter("c"), 1);
  assert.match(
    project.journal("c").find(({ type }) => type === "checked").results[0].outcome,
    /tried for [ab]$/,
  );
  project.write(".env", "A=22\n");
  assert.equal(await runsAfter("d"), 2);
  configure({ sandbox: { enabled: false } });
  assert.equal(await runsAfter("e"), 3);
  project.env.MODE = "other";
  assert.equal(await runsAfter("f"), 4);
});

Deno.test("a failure is never reused, and ends the trust in a base that had passed", async () => {
  const { project, seen } = await counting({
    developer: ({ attempt }) => attempt > 1 ? "BLOCKED: It is down." : undefined,
  });
  await using _project = project;
  await project.queuePlanned(plan("a"), "a");
  await project.loopUntilDone("a");
  seen.isBroken = true;
  await project.queuePlanned(plan("a"), "b");
  await project.queuePlanned(plan("a"), "c");
  assert.equal((await project.loopUntilParked("c")).kind, "red_base");
  assert.equal((await project.status("b")).commit, null);
  seen.isBroken = false;
  await project.feature("c").requeue();
  await project.loopUntilDone("c");
});

Deno.test("a listing reads kept summaries until an entry, a document or the config changes, and writes none", async () => {
  await using project = await TestProject.create();
  const ids = ["a", "b", "c", "d"];
  const fileOf = (id: string): string => `.git/agent-harness/features/${id}/summary.json`;
  for (const id of ids) {
    await project.queuePlanned(plan("a"), id);
    project.write(fileOf(id), project.read(fileOf(id)).replace(/"description":"/, "$&Kept: "));
  }
  const kept = async (): Promise<string[]> => {
    const { features } = JSON.parse((await project.run("status", "--json")).stdout);
    assert.equal(features.length, ids.length);
    return ids.filter((_, n) => features[n].description.startsWith("Kept: "));
  };
  assert.deepEqual(await kept(), ids);

  const before = project.read(fileOf("a"));
  await project.run("abandon", "a");
  project.write(fileOf("a"), before);
  project.write("specs/b/plan.md", plan("a", "b"));
  project.write(fileOf("c"), "{");
  assert.deepEqual(await kept(), ["d"]);
  project.configure({ budgets: { per_task_default: 7 } });
  assert.deepEqual(await kept(), []);
  assert.equal(project.read(fileOf("c")), "{");
});

Deno.test("a line written into the queue's file is listed as it is shown alone", async () => {
  await using project = await TestProject.create();
  const features = ["pending", "parked", "done"].map((status) => ({
    id: status,
    description: status,
    status,
  }));
  project.write("specs/_queue.json", JSON.stringify({ features }));
  const listed = JSON.parse((await project.run("queue", "list", "--json")).stdout).features;
  const alone = await Promise.all(features.map(({ id }) => project.status(id)));
  assert.deepEqual(listed, alone.map(({ difference: _, ...status }) => status));
});

Deno.test("a session starts from the position that was noted, until the journal or a document changes", async () => {
  await using project = await initialised();
  const session = await started(project);
  const told = async () =>
    (await session.fire("SessionStart", { source: "startup" })).hookSpecificOutput.additionalContext;
  await session.fire("Stop");
  project.edit(".git/agent-harness/features/f/in_place/position", "HEALTH:** ok", "HEALTH:** as noted");
  assert.match(await told(), /PHASE:\*\* discovery.*as noted/s);
  project.write("specs/f/discovery.md", discovery());
  assert.match(await told(), /PHASE:\*\* research.*HEALTH:\*\* ok/s);
  await project.run("abandon", "f");
  assert.deepEqual(await session.fire("SessionStart", { source: "startup" }), {});
});
