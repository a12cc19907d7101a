// Each runner on its sample project. Reports are replayed from tests/recordings/test_reports/; with RECORD=1 the real
// runners run, and their reports replace the recordings.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { planIn, SAMPLES, writeFiles } from "../../../tests/support/runner_samples.ts";

const RECORDINGS = fileURLToPath(new URL("../../../tests/recordings/test_reports", import.meta.url));
const REPORT = /\/\d+_report$|\/TEST-[^/]*\.xml$/;

async function record(plan) {
  const { output } = await plan.run();
  const portable = (text) =>
    text.replaceAll(plan.top, "<top>").replaceAll(Deno.env.get("HOME"), "~").replace(
      /<properties>[^]*?<\/properties>| hostname="[^"]*"/g,
      "",
    )
      .replace(/(?:\n|\\n)\s+at [^\n"<\]\\]*/g, "");
  const files = readdirSync(plan.top, { recursive: true }).map((path) => join(plan.top, path))
    .filter((path) => REPORT.test(path))
    .map((path) => [relative(plan.top, path), portable(Deno.readTextFileSync(path))]);
  return { output: portable(output), files: Object.fromEntries(files) };
}

for (const [runner, { command, files, cart, broken }] of Object.entries(SAMPLES)) {
  Deno.test(`${runner}: results are read test by test, and a file that does not load is no failed test`, async () => {
    const select = { files: [cart], args: runner === "ctest" ? ["-R", "adds|fails|later"] : [cart] };
    const plans = {
      whole: () => planIn(files, command),
      narrowed: () => planIn(files, command, select),
      broken: () => planIn({ ...files, [cart]: broken }, command, select),
    };
    const path = join(RECORDINGS, `${runner}.json`);
    if (Deno.env.get("RECORD")) {
      const runs = {};
      for (const [name, start] of Object.entries(plans)) {
        using plan = start();
        runs[name] = await record(plan);
      }
      Deno.writeTextFileSync(path, `${JSON.stringify(runs, null, 1)}\n`);
    }
    const replay = (name) => {
      using plan = plans[name]();
      const run = JSON.parse(Deno.readTextFileSync(path).replaceAll("<top>", plan.top))[name];
      writeFiles(plan.top, run.files);
      assert.equal(plan.narrowed, name !== "whole");
      return plan.read(run.output) ?? [];
    };
    const outcomes = (results) =>
      results.map(({ name, status }) =>
        `${/(adds|fails|later|other)$/i.exec(name)?.[1].toLowerCase()} ${status}`
      ).sort();

    const [whole, narrowed] = [replay("whole"), replay("narrowed")];
    assert.deepEqual(outcomes(whole), ["adds passed", "fails failed", "later skipped", "other passed"]);
    assert.deepEqual(outcomes(narrowed), ["adds passed", "fails failed", "later skipped"]);
    for (const { name, file } of narrowed) {
      assert.ok(whole.some((result) => result.name === name && result.file === file), name);
      assert.equal(file, runner === "ctest" ? undefined : cart);
    }
    const message = whole.find(({ status }) => status === "failed")?.message;
    assert.match(message, /41.*42|42.*41/);
    assert.doesNotMatch(message, /40 \+ 1|the shop/);
    assert.deepEqual(replay("broken").map(({ status }) => status), ["broken"]);
  });
}
