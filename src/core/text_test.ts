import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compareText, countTokens, formatNumber, normalizeText, oneLine, plural, printable } from "./text.ts";

const texts = fc.array(
  fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\x1b", "[", "]", "\r", "\n", "😀", " ")),
)
  .map((pieces) => pieces.join(""));

Deno.test("countTokens is a quarter of the code points", async () => {
  await fc.assert(fc.property(texts, (text) => countTokens(text) === Math.floor([...text].length / 4)), {
    seed: 1,
  });
});

Deno.test("normalizeText drops a BOM and reads every kind of line end", () => {
  assert.equal(normalizeText("\uFEFFa\r\nb\rc\n"), "a\nb\nc\n");
});

Deno.test("printable drops whole escape sequences and keeps the text", () => {
  assert.equal(printable("\x1b[1;31ma\x1b(B\x1b[m\t\x1b]0;title\x07b\u202E\x9b\r\né"), "a\tb\né");
});

Deno.test("printable leaves no control but tab and newline", async () => {
  await fc.assert(fc.property(texts, (text) => !/[^\P{Cc}\n\t]/u.test(printable(text))), { seed: 1 });
});

Deno.test("oneLine loses nothing to a long run of spaces", () => {
  assert.equal(oneLine(` a${" ".repeat(100)}\nb `, 3), "a b");
});

Deno.test("oneLine keeps to its limit, splits no character and marks a cut", async () => {
  await fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 12 }), (text, limit) => {
      const line = oneLine(text, limit);
      return [...line].length <= limit && line.isWellFormed() && !line.includes("\n") &&
        (line.endsWith("…") || line === oneLine(text, Infinity));
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("numbers and order do not depend on the locale", () => {
  assert.deepEqual([999.4, 1000, -1234567].map(formatNumber), ["999", "1,000", "-1,234,567"]);
  assert.deepEqual([0, 1, 2000].map((n) => plural(n, "task")), ["0 tasks", "1 task", "2,000 tasks"]);
  assert.deepEqual(["é", "a", "z", "B"].sort(compareText), ["B", "a", "z", "é"]);
});
