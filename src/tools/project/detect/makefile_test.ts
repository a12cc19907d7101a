import assert from "node:assert/strict";
import { fuzz } from "../../../../tests/support/fuzz.ts";
import { parseMakefile } from "./makefile.ts";

const MAKEFILE =
  "include a.mk\nA = $(B) \\\n -v\nB += $(A)\nall test : build ; echo $$x\n\tpytest $(A) # All\n";

Deno.test("parseMakefile reads targets, with a space before the colon or without", () => {
  assert.deepEqual([...parseMakefile(`${MAKEFILE}build::\n`).rules.keys()], ["all", "test", "build"]);
});

Deno.test("every recipe of a damaged Makefile expands to one line, though its variables form a loop", () =>
  fuzz([MAKEFILE], parseMakefile, ({ rules, expand }) => {
    for (const line of rules.values().flatMap(({ recipe }) => recipe)) {
      assert.doesNotMatch(expand(line), /\n/);
    }
  }));
