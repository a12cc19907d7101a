import assert from "node:assert/strict";
import { TestProject } from "./support/project.ts";
import { fail, plan } from "./support/scripted_agent.ts";

Deno.test("a request becomes a commit that merges, through a failed check and a failed review", async () => {
  await using project = await TestProject.create({
    script: {
      planner: () => plan({ id: "b", consumes: ["api"] }, { id: "a", produces: ["api"] }),
      developer(call) {
        if (call.task === "b") assert.match(call.read("src/a.txt"), /attempt 3/);
        if (call.task !== "a" || call.attempt > 1) return;
        call.write("src/a.txt", "BROKEN\n");
        return "All done, and all tests pass.";
      },
      reviewer: (call) =>
        call.task === "a" && call.attempt === 2 ? fail("It forgets the empty case") : undefined,
    },
  });
  await project.queue();
  const { stdout } = await project.run("loop");

  assert.match(stdout, /Next: agent-harness land f/);
  assert.deepEqual(project.agent.log(), [
    ...["interviewer", "researcher", "planner"],
    ...["developer:a", "developer:a", "reviewer:a", "developer:a", "reviewer:a"],
    ...["developer:b", "reviewer:b", "reviewer:integration"],
  ]);
  assert.match(project.agent.calls[4].prompt, /src\/a\.txt:BROKEN/);
  assert.match(project.agent.calls[6].prompt, /forgets the empty case/);
  assert.deepEqual(await project.committedFiles(), ["src/a.txt", "src/b.txt"]);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.equal((await project.git("worktree", "list")).split("\n").length, 1);

  await project.git("merge", "feature/f");
  assert.equal(JSON.parse(project.read("specs/f/state.json")).phase, "committed");
  assert.equal((await project.status()).status, "done");
});
