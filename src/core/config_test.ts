import assert from "node:assert/strict";
import { configSchema, DEFAULT_CHECK_TIMEOUT, roleSettings } from "./config.ts";

Deno.test("a config is merged over the defaults at every depth, and unknown keys are ignored", () => {
  const expected = configSchema.parse({});
  expected.circuit_breaker.burndown.halt_pct = 150;
  expected.retries = { mechanical: 2, contract: 0, style: 1 };
  const given = {
    circuit_breaker: { burndown: { halt_pct: 150 } },
    retries: { contract: 0, style: 1 },
    other: 1,
  };
  assert.deepEqual(configSchema.parse(given), expected);
  assert.equal(configSchema.parse({}).circuit_breaker.burndown.halt_pct, 100);
});

Deno.test("a check is a command, or a command with a timeout", () => {
  const { checks } = configSchema.parse({
    checks: { test: "npm test", lint: { command: "lint", timeout: 5 } },
  });
  assert.deepEqual([checks?.test?.command, checks?.test?.timeout, checks?.lint?.timeout], [
    "npm test",
    DEFAULT_CHECK_TIMEOUT,
    5,
  ]);
});

Deno.test("a value that cannot work is refused", () => {
  for (
    const given of [
      { checks: { test: " " } },
      { roles: { reviwer: {} } },
      { providers: { mine: { command: [] } } },
      { retries: { mechanical: -1 } },
      { loop: { agent_timeout: 0 } },
      { loop: { auto_approve: "false" } },
    ]
  ) assert.ok(!configSchema.safeParse(given).success, JSON.stringify(given));
});

Deno.test("a role inherits the default's settings, but not another provider's model", () => {
  const shared = { model: "sonnet", allow: ["make"], network: true };
  const config = configSchema.parse({
    roles: { default: shared, reviewer: { provider: "mine", network: false } },
  });
  assert.deepEqual(roleSettings(config, "developer"), { provider: "claude", ...shared });
  assert.deepEqual(roleSettings(config, "reviewer"), {
    provider: "mine",
    model: undefined,
    allow: ["make"],
    network: false,
  });
});
