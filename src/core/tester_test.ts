import assert from "node:assert/strict";
import { record, strictFacts } from "../../tests/support/facts.ts";
import { configSchema } from "./config.ts";
import { hasTester } from "./facts.ts";
import { refusalOfTests } from "./tester.ts";

Deno.test("there is a tester unless it is off, the track is quick, or a custom provider is not named for it", () => {
  const has = (roles, opened = {}) => {
    const facts = strictFacts();
    Object.assign(facts.progress.opened, opened);
    return hasTester({
      ...facts,
      config: configSchema.parse({ roles, providers: { own: { command: ["x"] } } }),
    });
  };
  const own = { provider: "own" };
  assert.deepEqual([has({}), has({ default: own, tester: own })], [true, true]);
  assert.deepEqual([has({ tester: false }), has({ default: own })], [false, false]);
  assert.deepEqual([has({}, { track: "quick" }), has({}, { service: "notes" })], [false, false]);
});

Deno.test("a wrong file is sent back once and then dropped, and a helper goes with the last test", () => {
  const facts = strictFacts();
  const { tester } = facts.progress;
  const written = {
    type: "tests_written",
    files: ["a", "b", "helper"].map((path) => ({ path })),
    proofs: [{ tests: ["a"] }, { tests: ["b"] }],
    isolated: true,
  };
  const refuse = (path) => record(facts, refusalOfTests(tester, [path], "wrong"));
  const paths = () => tester.written.files.map(({ path }) => path);
  record(facts, written);
  refuse("a");
  assert.deepEqual([tester.redo, paths()], ["wrong", ["a", "b", "helper"]]);
  record(facts, written);
  refuse("a");
  assert.deepEqual([tester.redo, paths()], [undefined, ["b", "helper"]]);
  refuse("b");
  assert.deepEqual(paths(), []);
});
