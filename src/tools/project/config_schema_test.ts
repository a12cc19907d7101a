import assert from "node:assert/strict";
import { z } from "zod";
import { configSchema } from "../../core/config.ts";
import { configJsonSchema } from "./config_schema.ts";

Deno.test("the JSON Schema accepts and refuses the configs that the program does", () => {
  const editor = z.fromJSONSchema(configJsonSchema());
  const good = [
    {},
    configSchema.parse({}),
    { $schema: "x", v: 1, unknown: true },
    { roles: { tester: false } },
    { checks: { test: "npm test", lint: { command: "npm run lint", timeout: 120 } } },
    { roles: { developer: { fallback: "codex" }, reviewer: { fallback: { provider: "pi", model: "m" } } } },
  ];
  const bad = [
    { checks: { test: 1 } },
    { checks: { test: "" } },
    { checks: { test: { timeout: 5 } } },
    { roles: { janitor: {} } },
    { loop: { parallel: 0 } },
    { retries: { mechanical: 1.5 } },
    { audit: { level: "some" } },
  ];
  for (const config of [...good, ...bad]) {
    const verdicts = [editor, configSchema].map((schema) => schema.safeParse(config).success);
    assert.deepEqual(verdicts, [good.includes(config), good.includes(config)], JSON.stringify(config));
  }
});
