// The files that people edit, as editors, word processors and scripts leave them.
import assert from "node:assert/strict";
import { configSchema } from "../config.ts";
import { parseRules } from "../../tools/rules/rules_file.ts";
import { parseCheckpointFile } from "../../interop/checkpoint_file.ts";
import { parseJson } from "./json_file.ts";
import { parsePlan } from "./plan.ts";
import { queueFile } from "../../store/queue_file.ts";

const readConfig = (text) => parseJson(text, configSchema, "config", "");

Deno.test("a file that was saved as UTF-16 is refused as that", () => {
  const asUtf16 = (text) => `\uFFFD\uFFFD${[...text].join("\0")}\0`;
  assert.throws(() => readConfig(asUtf16("{}")), /config is not UTF-8/);
  assert.throws(() => parseRules(asUtf16("version = 1"), "rules"), /rules: .*not UTF-8/);
});

Deno.test("a no-break space is named where it would change the meaning", () => {
  assert.throws(() => readConfig('{"checks": {"test": "npm\u00A0test"}}'), /checks.test.*no-break space/);
  assert.throws(() => parseRules("version =\u00A01", "rules"), /rules:1:10: .*U\+00A0/);
});

Deno.test("spaces around a provider or a model are dropped", () => {
  const { roles } = readConfig('{"roles": {"default": {"provider": " pi ", "model": "small "}}}');
  assert.deepEqual(roles.default, { provider: "pi", model: "small" });
});

Deno.test("rules may have any line ending", () => {
  assert.deepEqual(parseRules('[layers]\rcore = "a"\r\nui = "b"', "rules").layers, {
    core: ["a"],
    ui: ["b"],
  });
});

Deno.test("curly quotes are no part of a path in a plan", () => {
  const { tasks } = parsePlan("```task\nid: a\nfootprint: [“a, b.txt”, c.txt]\nforbidden: “*.lock”\n```");
  assert.deepEqual([tasks[0].footprint, tasks[0].forbidden], [["a, b.txt", "c.txt"], ["*.lock"]]);
});

Deno.test("null in the queue is the same as no value", () => {
  using cleanUp = new DisposableStack();
  const root = cleanUp.adopt(Deno.makeTempDirSync(), (root) => Deno.removeSync(root, { recursive: true }));
  const entry = { id: "a", description: "A", status: null, lastTokens: null, error: null };
  Deno.writeTextFileSync(`${root}/queue`, JSON.stringify({ features: [entry] }));
  const queue = queueFile({ repository: { root, stateDir: root }, config: { loop: { queue: "queue" } } });
  assert.deepEqual(queue.read().features, [{
    id: "a",
    description: "A",
    status: "pending",
    auto_approve: false,
  }]);
});

Deno.test("a checkpoint loses its nulls, colour codes and NULs", () => {
  const written = {
    id: "a",
    name: "\x1b[32mA\x1b[0m\0",
    scope: "All",
    exit_criteria: ["Works"],
    attempts: null,
  };
  const [read] =
    parseCheckpointFile(JSON.stringify({ branch: "b", checkpoints: [written] }), "file").checkpoints;
  assert.deepEqual([read.name, read.attempts], ["A", 0]);
});
