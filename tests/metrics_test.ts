// Metrics, calibration and the interview's ceiling, with a stand-in for `claude` that reports usage.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Terminal } from "../scripts/terminal/tmux.ts";
import { TestProject } from "./support/project.ts";
import { HONEST, plan } from "./support/scripted_agent.ts";

/** Every call uses 72,500 tokens, so a task and its review cost twice their forecast. */
async function metered(config = {}, script = {}) {
  const replies = Object.entries({ ...HONEST, ...script }).map(([role, reply]) => [
    role,
    (call) =>
      JSON.stringify({
        type: "result",
        result: reply(call),
        usage: { input_tokens: 72_500 },
        total_cost_usd: 0.5,
      }),
  ]);
  const project = await TestProject.create({
    config: { roles: { tester: false }, ...config },
    script: Object.fromEntries(replies),
  });
  const command = project.agent.command.map((word) => `'${word}'`).join(" ");
  Deno.writeTextFileSync(join(project.bin, "claude"), `#!/bin/sh\n${command}; echo\n`, { mode: 0o755 });
  return project;
}

Deno.test("metrics follow the journal, survive a merge and a clone, and calibrate the next budget", async () => {
  await using project = await metered({ record: { documents: true } });
  assert.match((await project.run("metrics")).stdout, /No features yet/);
  await project.queuePlanned(plan("a", "b", "c"));
  await project.loopUntilDone();
  const metrics = JSON.parse((await project.run("metrics", "--json")).stdout);
  assert.deepEqual(metrics.spend, (await project.status()).spend);
  assert.deepEqual([metrics.calibration, metrics.specialists[0].cost_per_passing_task], [2, 1]);
  assert.match((await project.run("metrics")).stdout, /backend +3 +100% +145k +\$1\.00/);
  assert.match((await project.run("metrics", "f")).stdout, /100%┤.*80%┤.*508k/s);
  assert.equal((await project.try("metrics", "nope")).code, 2);

  project.draft(plan("d"), "g");
  await project.run("approve", "g");
  assert.equal((await project.status("g")).budget.tokens, 2 * 290_000);

  await project.git("merge", "feature/f");
  await project.git("clone", "--quiet", ".", "../clone");
  const cloned = await project.exec(["agent-harness", "metrics", "--json"], {
    cwd: join(project.scratch, "clone"),
  });
  assert.deepEqual(JSON.parse(cloned.stdout).specialists, metrics.specialists);
});

Deno.test("an interview stops at the feature's ceiling, and the questionnaire keeps its answers", async () => {
  const interviewer = (call) => `# Discovery\n\n## Open questions\n- Colour ${call.attempt}?\n  - Blue\n`;
  await using project = await metered({ budgets: { feature_ceiling: 100_000 } }, { interviewer });
  await using terminal = await Terminal.open(project);
  await terminal.enter("agent-harness interview paint");
  await terminal.waitFor("Question 1", "Colour 1?");
  await terminal.enter("Ochre");
  // The reply that crosses the ceiling is paid for, so it is kept.
  await terminal.waitFor("Question 2", "Colour 2?");
  await terminal.enter("Umber");
  await terminal.waitFor("The ceiling of 100,000 tokens is spent", "Ctrl-T questionnaire");
  await terminal.press("C-t");
  await terminal.waitFor("Question 1 of 5");
  assert.equal((await project.status("paint")).spend.tokens, 145_000);
  assert.match(project.read("specs/paint/discovery.md"), /Asked: Colour 2\?\n\nUmber/);
});
