import assert from "node:assert/strict";
import { join } from "node:path";
import { configSchema } from "../../core/config.ts";
import { CONFIG_FILE, loadConfig } from "./config.ts";

Deno.test("loadConfig takes the team's URL out of the environment that children inherit", () => {
  const root = Deno.makeTempDirSync();
  try {
    Deno.env.set("CONFIG_TEST_DATABASE", "postgres://");
    Deno.writeTextFileSync(join(root, CONFIG_FILE), '{"store": {"url": "env:CONFIG_TEST_DATABASE"}}');
    loadConfig(root);
    assert.equal(Deno.env.get("CONFIG_TEST_DATABASE"), undefined);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
});

Deno.test("loadConfig needs no file, reads one saved on Windows, and names a bad key", () => {
  const root = Deno.makeTempDirSync();
  try {
    assert.deepEqual(loadConfig(root), configSchema.parse({}));
    Deno.writeTextFileSync(join(root, CONFIG_FILE), '\uFEFF{\r\n\t"retries": {"mechanical": 5}\r\n}');
    assert.equal(loadConfig(root).retries.mechanical, 5);
    Deno.writeTextFileSync(join(root, CONFIG_FILE), '{"checks": {"test": 1}}');
    assert.throws(() => loadConfig(root), /harness.config.json: checks.test: Expected a command/);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
});
