import assert from "node:assert/strict";
import * as fc from "fast-check";
import { printable } from "../core/text.ts";
import { excerpt, EXCERPT_LIMIT } from "./excerpt.ts";

const PASSES = "ok 1 handles Error: and FAIL in a name\n".repeat(2000);

Deno.test("excerpt keeps short output whole, less colours and carriage returns", () => {
  assert.equal(excerpt("\x1b[31mred\x1b[0m\r\nnext\n"), "red\nnext");
});

for (
  const failure of [
    "not ok 77 parses a flag\n  ---\n    expected: 1\n    actual:   2\n  ...",
    "  ✖ parses a flag (2ms)\n    AssertionError: 1 !== 2",
    "--- FAIL: TestFlag (0.00s)\n    flag_test.go:9: got 1, want 2",
    "FAILED tests/test_flag.py::test_flag - assert 1 == 2",
    "test flag::parses ... FAILED",
  ]
) {
  Deno.test(`excerpt finds in the middle: ${failure.split("\n")[0]}`, () => {
    const text = excerpt(`${PASSES}\x1b[31m${failure}\n${PASSES}# fail 1\n`);
    assert.ok(text.startsWith(`${failure}\n[…]\nok 1`), text);
    assert.ok(text.endsWith("# fail 1"));
  });
}

Deno.test("excerpt finds a compiler's error where no test failed", () => {
  const noise = "compiling\n".repeat(2000);
  assert.match(
    excerpt(`${noise}a.ts(1,2): error TS2322: Wrong type\n${noise}`),
    /^a.ts\(1,2\): error TS2322/,
  );
});

Deno.test("excerpt names every failure before it explains the later ones", () => {
  const failures = Array.from(
    { length: 15 },
    (_, n) => `not ok ${n} case\n${`  detail of ${n} `.padEnd(60, ".").concat("\n").repeat(12)}`,
  );
  const text = excerpt(failures.join(PASSES) + PASSES);
  assert.equal(text.match(/^not ok/gm)?.length, 15);
  assert.match(text, /detail of 0 /);
});

Deno.test("excerpt is always short and printable", async () => {
  const piece = fc.oneof(
    fc.constantFrom("not ok 1 x\n", "Error: y", "\x1b[2J", "\r", "\n", "😀", "\0", "ok 2\n"),
    fc.string({ unit: "binary" }),
  );
  const output = fc.array(fc.tuple(piece, fc.nat(900))).map((runs) =>
    runs.map(([text, n]) => text.repeat(n)).join("")
  );
  await fc.assert(
    fc.property(output, (given) => {
      const text = excerpt(given);
      return text.length <= EXCERPT_LIMIT && text === printable(text) && text.isWellFormed();
    }),
    { seed: 1, numRuns: 200 },
  );
});
