import assert from "node:assert/strict";
import { fuzz } from "../../../tests/support/fuzz.ts";
import { METRICS, parseConditions } from "./conditions.ts";
import { parseRules } from "./rules_file.ts";

const RULES = `[layers]
core = ["src/core/**"]
ui = "src/ui"
[[rules.forbidden]]
from = "core"
to = "ui"
[[rules.limit]]
metric = "lines"
max = 300
`;

Deno.test("damaged rules are refused, or name only layers that they define", () =>
  fuzz([RULES], (text) => parseRules(text, "rules.toml"), ({ layers, forbidden }) => {
    for (const { from, to } of forbidden) assert.ok(Array.isArray(layers[from]) && Array.isArray(layers[to]));
  }));

Deno.test("damaged conditions are refused, and none is dropped", () =>
  fuzz(["check_violations>0, lines_delta >= -1.5"], parseConditions, (conditions, text) => {
    assert.equal(conditions.length, text.split(",").filter((part) => part.trim()).length);
    const metrics = Object.fromEntries(METRICS.map((name) => [name, 0]));
    for (const { holds } of conditions) assert.equal(typeof holds(metrics), "boolean");
  }));

Deno.test("a glob past the limit is refused", () => {
  const rules = `layers.a = "${"*".repeat(501)}"`;
  assert.throws(() => parseRules(rules, "rules.toml"), /rules.toml: layers.a.0: .*500 characters/);
});
