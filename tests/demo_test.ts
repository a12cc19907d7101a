import assert from "node:assert/strict";
import { join } from "node:path";
import { listFolder, remove, writeAtomic } from "../src/exec/system/files.ts";
import { PROGRAM, TestProject } from "./support/project.ts";

/** The lines that the demo tells its user to type. */
function suggestions(stdout) {
  return stdout.split("To carry on there:")[1].trim().split("\n").map((line) => line.trim());
}

async function shell(project, lines) {
  const ran = await project.exec(["sh", "-ec", lines.join("\n")]);
  assert.equal(ran.code, 0, ran.stdout + ran.stderr);
  return ran.stdout + ran.stderr;
}

Deno.test("the demo and all that it suggests work with bare tools and an awkward git config", async () => {
  await using project = await TestProject.create();
  const { home, bin, scratch } = project;
  for (const tool of ["agent-harness", "bash", "node", "npm", "npx", "setsid"]) remove(join(bin, tool));
  writeAtomic(join(home, "everything"), "*\n");
  for (const hook of [join(home, "hooks/pre-commit"), join(bin, "claude")]) {
    writeAtomic(hook, `#!/bin/sh\ntouch "$HOME/ran"; exit 1\n`);
    Deno.chmodSync(hook, 0o755);
  }
  writeAtomic(
    join(home, ".gitconfig"),
    `[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[merge]\nff = only\nverifySignatures = true
     [init]\ndefaultBranch = trunk\ntemplateDir = ${home}
     [core]\nhooksPath = ${home}/hooks\nautocrlf = true\nexcludesFile = ${home}/everything\n`,
  );
  const TMPDIR = join(scratch, "it's temporary");
  Deno.mkdirSync(TMPDIR);

  const { code, stdout, stderr } = await project.exec([PROGRAM, "demo"], { cwd: scratch, env: { TMPDIR } });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /is a script: no model is called/);
  assert.match(
    stderr,
    /acceptance test that you cannot see.*integration: developer started.*committed \w+ to feature\/bulk-discount/s,
  );
  assert.match(stdout, /NEEDS YOU.*FINISHED.*AC1 proven.*Landed bulk-discount on main/s);
  assert.match(stdout, /sales-tax: parked.*What is the tax rate\?/s);

  const output = await shell(project, [...suggestions(stdout), "sh test/run.sh"]);
  assert.match(output, /12 x Scone +21\.60\nTax at 8\.5% +1\.84\nTotal +23\.44/);
  assert.equal(output.match(/^ok: /gm).length, 10);
  const outcome = await shell(project, [suggestions(stdout)[1], "cat specs/bulk-discount/OUTCOME.md"]);
  assert.match(outcome, /AC1: .* proven .*discount_acceptance_test/);
  assert.ok(!listFolder(home).some(({ name }) => name === "ran"));
});

Deno.test("the demo leaves the user's repository alone, and takes any answer or request", async () => {
  await using project = await TestProject.create();
  const before = [project.read(".git/config"), await project.git("log", "--all")];
  const env = { TMPDIR: project.scratch, GIT_DIR: join(project.root, ".git") };
  const { stdout } = await project.exec([PROGRAM, "demo"], { env });
  assert.deepEqual([project.read(".git/config"), await project.git("log", "--all")], before);

  const output = await shell(project, [
    suggestions(stdout)[0],
    "agent-harness answer sales-tax 'The usual, $(whatever) that is'",
    "agent-harness queue add 'add coupons' --auto-approve",
    "agent-harness loop",
    "git show feature/sales-tax:lib/tax.awk",
  ]);
  assert.match(output, /percent = 20 /);
  assert.match(output, /add-coupons: parked.*scripted agent knows only/s);
});
