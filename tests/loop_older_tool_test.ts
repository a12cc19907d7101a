// Repositories that loop-engineering-harness left part of the way through.
import assert from "node:assert/strict";
import { TestEngine } from "./support/engine.ts";
import { fail, PASS, plan } from "./support/scripted_agent.ts";

function leftBehind(project: TestEngine, reviews: Record<string, string>): void {
  project.draft(plan("a", "b", "c"));
  project.write("specs/_active.json", '{"feature": "f"}');
  project.write("specs/f/approvals.json", '{"plan_hash": "0", "budget": null, "approver": "human"}');
  project.write("specs/f/divergence.json", '{"tokens_spent": 4200}');
  project.write("specs/f/.current.json", '{"task_id": "b", "feature": "f"}');
  for (const [name, review] of Object.entries(reviews)) project.write(`specs/f/review.${name}.json`, review);
}

const ALL_PASSED = {
  "a.1": PASS,
  "b.1": fail("Off by one"),
  "b.2": PASS,
  "c.1": PASS,
  "integration.1": PASS,
};

Deno.test("half-done work is carried over from the checkout after one re-approval", async () => {
  await using project = await TestEngine.create({
    onDisk: true,
    script: {
      developer(call) {
        if (call.task !== "b") return;
        call.write("src/b.txt", `${call.read("src/b.txt")} and whole`);
        return "Done.";
      },
    },
  });
  leftBehind(project, { "a.1": PASS, "b.1": fail("Off by one") });
  project.write(
    "specs/_queue.json",
    '{"features": [{"id": "f", "description": "Add f", "status": "pending"}]}',
  );
  project.write("src/a.txt", "finished");
  project.write("src/b.txt", "half");
  project.write("README.md", "The user's own edit");

  assert.equal((await project.loopUntilParked()).terminal, "needs_approval");
  await project.feature().approve();
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log().slice(0, 2), ["developer:b", "reviewer:b"]);
  assert.match(project.agent.calls[0].prompt, /Off by one/);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt", "src/c.txt"]);
  assert.equal(project.read("src/b.txt"), "half");

  const { spend, next } = await project.status();
  assert.equal(spend.tokens, 4200);
  assert.equal((await project.exec(["sh", "-c", next.replace(", then", " &&")])).code, 0);
  assert.deepEqual([project.read("src/a.txt"), project.read("src/b.txt")], ["finished", "half and whole"]);
});

Deno.test("a feature that was reviewed but never committed gets the final stages and its commit", async () => {
  await using project = await TestEngine.create();
  leftBehind(project, ALL_PASSED);
  for (const name of ["a", "b", "c"]) project.write(`src/${name}.txt`, name);
  assert.match((await project.status()).next, /^agent-harness approve f/);
  await project.feature().approve();
  await project.loopUntilDone();
  assert.deepEqual(project.agent.log(), ["reviewer:integration"]);
  assert.equal((await project.committedFiles()).length, 3);
});

Deno.test("a feature that was committed stays done when its files are edited later", async () => {
  await using project = await TestEngine.create();
  leftBehind(project, ALL_PASSED);
  await project.commitAll("Add f");
  project.write("src/a.txt", "Later work");
  const { status, tasks } = await project.status();
  assert.deepEqual([status, ...tasks.map((task) => task.status)], Array(5).fill("done"));
});
