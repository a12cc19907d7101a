// Input past a limit is refused in words, and what was there before stays usable.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TestProject } from "./support/project.ts";
import { plan } from "./support/scripted_agent.ts";

Deno.test("a file of a gigabyte is refused by name, with the way out", async () => {
  await using project = await TestProject.create({ config: null });
  for (
    const [file, limit, ...command] of [
      ["harness.config.json", "1 MB", "status"],
      ["specs/_queue.json", "50 MB", "queue", "list"],
      [".harness/rules.toml", "1 MB", "status"],
      [".harness/rules.toml", "1 MB", "check"],
      ["plan_checkpoints.json", "500 KB", "import", "plan_checkpoints.json"],
    ]
  ) {
    project.write(file, "");
    // Sparse, so it takes no room.
    Deno.truncateSync(join(project.root, file), 1e9);
    const { code, stderr } = await project.try(...command);
    assert.equal(code, 2);
    assert.match(stderr, new RegExp(`^error: ${file} is over the limit of ${limit}\nhint: .*again\n$`));
    Deno.removeSync(join(project.root, file));
  }
});

Deno.test("nothing is stored that could not be read back", async () => {
  await using project = await TestProject.create();
  const planText = plan("a").padEnd(999_990, "x");
  await project.queuePlanned(planText);
  await project.run("approve", "f");
  const amended = await project.try("amend", "f", "also lint", "--check", "lint: true");
  assert.match(amended.stderr, /The new plan.md is over the limit of 1 MB/);
  assert.equal(project.read("specs/f/plan.md"), planText);

  project.edit("specs/_queue.json", "{", `{${" ".repeat(49_500_000)}`);
  const queued = await project.try("queue", "add", "one more", "--id", "g");
  assert.match(queued.stderr, /With this request, specs\/_queue.json is over the limit of 50 MB/);
  assert.ok(!project.has(".git/agent-harness/features/g"));
  assert.equal((await project.status()).status, "pending");
});
