import assert from "node:assert/strict";
import { PROGRAM, TestProject } from "./support/project.ts";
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

Deno.test("an agent that crashes is retried, and a park fails the run if the flag says so", async () => {
  await using project = await TestProject.create({
    config: { role: {} },
    script: {
      developer: ({ attempt }) => attempt === 1 ? { stdout: "Done.", exitCode: 3 } : "BLOCKED: How much?",
    },
  });
  await project.queuePlanned();
  const { code, stderr } = await project.try("loop", "--fail-on-parked");
  assert.equal(code, 1);
  assert.match(stderr, /"role" is no setting.*"roles"/);
  assert.match(project.agent.calls[1].prompt, /exited with code 3/);
  await project.run("answer", "f", "in", "full");
  assert.match(project.read("specs/f/discovery.md"), /in full/);
});

Deno.test("a long request with quotes, starting with --, reaches the interviewer whole", async () => {
  await using project = await TestProject.create({ script: { interviewer: () => "" } });
  const request = `--help ${`"$(touch x)" it's \`é\`\n`.repeat(15_000)}end`;
  const added = await project.exec([PROGRAM, "queue", "add", "--file", "-", "--id", "f"], { stdin: request });
  assert.equal(added.code, 0);
  await project.loopUntilParked();
  assert.ok(project.agent.calls[0].prompt.includes(request));
});
