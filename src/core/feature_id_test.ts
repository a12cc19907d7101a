import assert from "node:assert/strict";
import * as fc from "fast-check";
import { idFor, isFeatureId } from "./feature_id.ts";

Deno.test("idFor makes a slug of the first line with words", () => {
  assert.equal(
    idFor("\r\n---\r\n# Café: e-mail reminders!\r\nDetails", () => false),
    "cafe-e-mail-reminders",
  );
});

Deno.test("isFeatureId refuses what is unsafe as a folder, a branch or an argument", () => {
  for (const id of ["", "-f", "_queue", ".a", "a/b", "a..b", "a.", "a.lock", "a b", "a\n", "a".repeat(101)]) {
    assert.ok(!isFeatureId(id), id);
  }
  assert.ok(isFeatureId("JIRA-12_v1.2"));
});

Deno.test("any descriptions get valid and distinct ids", async () => {
  const alike = fc.constantFrom(
    "ログイン",
    "検索",
    `${"word ".repeat(12)}one`,
    `${"word ".repeat(12)}two`,
    "a",
    "a 2",
  );
  await fc.assert(
    fc.property(fc.array(fc.oneof(alike, fc.string({ unit: "binary" }), fc.string())), (descriptions) => {
      const ids = new Set<string>();
      for (const description of descriptions) ids.add(idFor(description, (id) => ids.has(id)));
      return ids.size === descriptions.length && [...ids].every(isFeatureId);
    }),
    { seed: 1 },
  );
});
