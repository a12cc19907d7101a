import assert from "node:assert/strict";
import { addDouble, calculator, calculatorPlan } from "./support/calculator.ts";
import { TestProject } from "./support/project.ts";
import { discovery } from "./support/scripted_agent.ts";
import { githubToken, noise } from "./support/secrets.ts";

const TOKEN = githubToken();

function assertWithout(text, ...words) {
  for (const word of words) {
    assert.equal(text.split("\n").find((line) => line.toLowerCase().includes(word.toLowerCase())), undefined);
  }
}

Deno.test("a commit has no secret, account name or local path; agents get them, and it verifies", async () => {
  let prompt;
  await using project = await TestProject.create(calculator({
    interviewer: () => discovery([`double(4) is 8 for ${TOKEN}`, "add still adds", "It reads well"]),
    planner: () => calculatorPlan({ top: `See ${project.home}/notes and ${project.root}/src, as jquinlan.` }),
    developer(call) {
      prompt = call.prompt;
      addDouble(call);
      return `Done in ${project.root}`;
    },
  }, {
    env: { USER: "jquinlan", SERVICE_PASSWORD: "correct horse" },
    config: { checks: { test: `API_TOKEN=${noise(20)} sh test.sh` }, audit: { level: "redacted" } },
    files: { "test.sh": `test "$API_TOKEN" = ${noise(20)} && node --test "$@"\n` },
  }));
  await project.run("queue", "add", `Double for ${TOKEN}`, "--id", "f", "--auto-approve");
  project.write("specs/f/contracts/api.md", "Sign in with correct horse\n");
  // As the journal of an earlier version has it.
  project.edit(".git/agent-harness/features/f/journal.jsonl", '"by":"Tester"', '"by":"jquinlan"');
  await project.run("loop", "--commit-log");

  assert.ok(prompt.includes(TOKEN));
  const record = await project.git("diff", "main", "feature/f") + JSON.stringify(await project.record());
  assertWithout(record, TOKEN.slice(4, 16), noise(20), "correct horse", "jquinlan", project.scratch);
  assert.match(record, /See ~\/notes and \.\/src, as USER/);
  assert.match(record, /"type":"opened".*"by":"Tester"/);
  await project.run("verify", "feature/f", "--rerun");
});

Deno.test("an id that is made from the request has no secret", async () => {
  await using project = await TestProject.create();
  const { stdout } = await project.run("queue", "add", `Greet with ${TOKEN}`);
  assert.match(stdout, /greet-with-redacted/);
});

Deno.test("in place, the redacted documents do not void the approval when a hook refuses the commit", async () => {
  await using project = await TestProject.create({ config: { record: { documents: true } } });
  await project.run("use", "--new", `Greet with ${TOKEN}`, "--id", "f", "--track", "quick");
  project.write("src/a.txt", "hello\n");
  project.write(".git/hooks/pre-commit", `#!/bin/sh\ntest ! -e '${project.root}/.git/refuse'\n`, 0o755);
  project.write(".git/refuse", "");
  assert.equal((await project.try("complete", "--commit")).code, 1);
  Deno.removeSync(`${project.root}/.git/refuse`);
  await project.run("complete", "--commit");

  assertWithout(
    await project.git("show", "--format=", "HEAD") + JSON.stringify(await project.record()),
    TOKEN,
  );
  assert.equal(await project.git("status", "--porcelain"), "");
  await project.run("verify");
});
