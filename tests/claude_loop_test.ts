// The main job from end to end: the real Claude Code CLI, git, npm and minimist's own tests, with no config.
// Only the model is scripted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { claudeBinDir, claudeEnv } from "./support/claude_cli.ts";
import { copyMinimist } from "./support/minimist.ts";
import { startModelServer } from "./support/model_server.ts";
import { TestProject } from "./support/project.ts";
import { discovery, fail, PASS, plan } from "./support/scripted_agent.ts";

const read = (file_path) => ({ name: "Read", input: { file_path } });
const write = (file_path, content) => ({ name: "Write", input: { file_path, content } });
const bash = (command) => ({ name: "Bash", input: { command } });
const edit = (file_path, old_string, new_string) => ({
  name: "Edit",
  input: { file_path, old_string, new_string },
});

const NEW_TEST = `'use strict';

var test = require('tape');
var parse = require('../');

test('numbers: false keeps strings', function (t) {
	t.deepEqual(parse(['--zip', '02134'], { numbers: false }), { zip: '02134', _: [] });
	t.end();
});
`;

/** Each call of the CLI in order: what its prompt must say, its tool calls (one a turn) and its reply. */
const CALLS = [
  {
    told: /You turn a feature request.*keeps 02134 a string/s,
    tools: [read("index.js")],
    reply: discovery([
      "With `numbers: false`, option values and positional arguments stay strings",
      "The README describes the option",
    ]),
  },
  {
    told: /AC1: With `numbers: false`/,
    tools: [{ name: "Grep", input: { pattern: "isNumber" } }],
    reply: "# Context\n\n## What exists\n`isNumber` in index.js decides what becomes a number.\n",
  },
  {
    told: /You split a feature into tasks.*npm test.*`isNumber` in index\.js/s,
    tools: [],
    reply: plan(
      { id: "docs", footprint: ["README.md"], consumes: ["option"], satisfies: ["AC2"] },
      { id: "parser", footprint: ["index.js", "test/keep_strings.js"], produces: ["option"] },
    ) + "\n```contract option.md\n`opts.numbers` is a boolean, true by default.\n```\n",
  },
  {
    // Gets the default wrong, which breaks minimist's own tests.
    told: /TASK-ID: parser.*true by default/s,
    tools: [
      read("index.js"),
      edit("index.js", "var value = !flags.strings[key]", "var value = opts.numbers && !flags.strings[key]"),
      write("test/keep_strings.js", NEW_TEST),
    ],
    reply: "Added the option. All tests pass.",
  },
  {
    told: /Findings on attempt 1.*not ok \d+/s,
    tools: [
      read("index.js"),
      edit("index.js", "opts.numbers &&", "opts.numbers !== false &&"),
      bash("npm test"),
    ],
    reply: "Numbers are parsed by default again.",
  },
  {
    told: /TASK-ID: parser.*\+\s+var value = opts\.numbers !== false/s,
    tools: [read("index.js")],
    reply: fail("Positional arguments still become numbers", "mechanical", "index.js"),
  },
  {
    told: /Findings on attempt 2.*Positional arguments still become numbers/s,
    tools: [
      read("index.js"),
      edit("index.js", "push(flags.strings._", "push(opts.numbers === false || flags.strings._"),
    ],
    reply: "Positional arguments stay strings too.",
  },
  { told: /Earlier findings.*Positional arguments.*opts\.numbers === false/s, tools: [], reply: PASS },
  {
    told: /TASK-ID: docs.*true by default/s,
    tools: [
      read("README.md"),
      edit(
        "README.md",
        "* `opts.stopEarly`",
        "* `opts.numbers` - when false, keep strings\n* `opts.stopEarly`",
      ),
    ],
    reply: "Described the option.",
  },
  { told: /TASK-ID: docs.*when false, keep strings/s, tools: [], reply: PASS },
  {
    told: /TASK-ID: integration.*when false, keep strings.*opts\.numbers === false/s,
    tools: [],
    reply: PASS,
  },
];

/** It runs beside the developers, so it has no place in that order. */
const TESTER = {
  told: /AC1: With `numbers: false`/,
  tools: [
    write("test/zip_codes.js", NEW_TEST.replace("keeps strings", "keeps a zip").replaceAll("02134", "00501")),
  ],
  reply: "```proof\ncriteria: [AC1]\nkind: new\ncheck: test\ntests: [test/zip_codes.js]\n```\n",
};

/** Plays CALLS, with other usage on every turn so that one counted twice or not at all shows. */
function scriptedModel() {
  const model = {
    calls: 0,
    tokensSent: 0,
    answer({ system, prompt, turn, lastToolResults }) {
      const isTester = system.includes("You write the tests that decide");
      if (turn === 0 && !isTester) model.calls++;
      const { told, tools, reply } = isTester ? TESTER : CALLS[model.calls - 1];
      assert.match(`${system}\n${prompt}`, told);
      assert.deepEqual(lastToolResults.filter(({ isError }) => isError), []);
      const usage = {
        input_tokens: 1000 + 37 * model.calls,
        output_tokens: 50 + 7 * turn,
        cache_creation_input_tokens: 300 + model.calls * turn,
        cache_read_input_tokens: 9000,
      };
      // Cache reads count in dollars only.
      model.tokensSent += usage.input_tokens + usage.output_tokens + usage.cache_creation_input_tokens;
      return turn < tools.length ? { tools: [tools[turn]], usage } : { text: reply, usage };
    },
  };
  return model;
}

Deno.test("Claude Code takes a request on minimist through a failed check and a failed review", async () => {
  const model = scriptedModel();
  await using server = startModelServer(model.answer);
  await using project = await TestProject.create({ config: null, path: [await claudeBinDir()] });
  Object.assign(project.env, claudeEnv(server.url, project.home), await copyMinimist(project.root));
  Deno.removeSync(join(project.root, "check.sh"));
  await project.commitAll("Add minimist");

  await project.run("queue", "add", "an option that keeps 02134 a string", "--id", "f", "--auto-approve");
  const { stdout, stderr } = await project.run("loop");
  assert.match(stdout, /Next: agent-harness land f/, stdout + stderr);
  assert.equal(model.calls, CALLS.length);
  assert.deepEqual(
    project.journal().filter(({ type }) => type === "judged")
      .map(({ task, source, verdict }) => `${task} ${source} ${verdict.status}`),
    [
      "parser checks fail",
      "parser review fail",
      "parser review pass",
      "docs review pass",
      "integration review pass",
    ],
  );
  assert.deepEqual(
    await project.committedFiles(),
    ["README.md", "index.js", "test/keep_strings.js", "test/zip_codes.js"],
  );
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.ok(!project.has("node_modules"), "The set-up ran in the user's checkout");

  await project.run("land", "f");
  const tests = await project.exec(["sh", "-c", "npm ci && npm test"]);
  assert.equal(tests.code, 0, tests.stdout + tests.stderr);
  assert.match(tests.stdout, /# numbers: false keeps strings\nok .*# pass {2}155\n/s);
  const parsed = await project.exec(["node", "-p", "require('.')(['007'], { numbers: false })._[0]"]);
  assert.equal(parsed.stdout, "007\n");

  const { status, spend } = await project.status();
  assert.equal(status, "done");
  assert.deepEqual([spend.tokens, spend.calls, spend.unknown_cost], [model.tokensSent, CALLS.length + 1, 0]);
});
