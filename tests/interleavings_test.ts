// The engine's invariants, whatever the order of events. The fault campaign shows them with real processes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../scripts/project.ts";
import { TestProject } from "./support/project.ts";

const [SEED, RUNS] = ["1", "6"];

Deno.test("no order of steps, decisions and crashes commits an unchecked tree, loses an entry or commits twice", async () => {
  await using project = await TestProject.create({
    config: { roles: { default: { provider: "fake" } }, providers: { fake: { command: ["false"] } } },
  });
  const deno = [
    Deno.execPath(),
    "run",
    "-A",
    "--cached-only",
    "--node-modules-dir=manual",
    "--config",
    join(ROOT, "deno.json"),
  ];
  const { code, stderr } = await project.exec([
    ...deno,
    join(ROOT, "tests/support/interleavings.ts"),
    SEED,
    RUNS,
  ]);
  assert.equal(code, 0, stderr);
});
