import assert from "node:assert/strict";
import { join } from "node:path";
import { addFeature, allStatuses, featureStatus, HarnessError, runLoop } from "../mod.ts";
import { ROOT } from "../scripts/project.ts";
import { outputOf, TestProject } from "./support/project.ts";

Deno.test("the script in docs/reference/api.md takes a request to a commit, from outside the checkout", async () => {
  await using project = await TestProject.create();
  const [, script] = /```ts\n(.*?)```/s.exec(Deno.readTextFileSync(join(ROOT, "docs/reference/api.md")));
  Deno.writeTextFileSync(join(project.scratch, "nightly.ts"), script.replace("./agent-harness", ROOT));
  const flags = ["-A", "--cached-only", "--node-modules-dir=manual", "--config", join(ROOT, "deno.json")];
  const { stdout, stderr } = await outputOf(
    project.spawn([Deno.execPath(), "run", ...flags, "nightly.ts", "repo"], { cwd: project.scratch }),
  );
  assert.equal(stdout, "Merge feature/add-order-cancellation\n", stderr);
  assert.match(stderr, /^add-order-cancellation committed$/m);
  assert.deepEqual(
    await allStatuses(project.root),
    JSON.parse((await project.run("status", "--json")).stdout),
  );
  await assert.rejects(featureStatus(project.root, "missing"), HarnessError);
});

Deno.test("a mistyped option is refused before anything is read or run", async () => {
  const nowhere = join(ROOT, "no-such-folder");
  for (const options of [{ maxCost: 5 }, { maxCostUsd: NaN }, { parallel: 0 }]) {
    await assert.rejects(runLoop(nowhere, options), { kind: "usage", message: /^Bad options/ });
  }
  await assert.rejects(addFeature(nowhere, "x", { track: "fast" }), { kind: "usage", message: /track/ });
});
