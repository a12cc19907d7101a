import assert from "node:assert/strict";
import * as fc from "fast-check";
import { cell, columns, inert, plainText, widthOf, wrap } from "./lines.ts";

const text = fc.array(fc.constantFrom("a", "word", " ", "\n", "\t", "注文", "👩‍💻", "é", "\x1b[2J", "\x07"))
  .map((parts) => parts.join(""));

Deno.test("wrap keeps within the width, and loses only white space and control codes", async () => {
  await fc.assert(
    fc.property(text, fc.integer({ min: 12, max: 60 }), (text, width) => {
      const lines = wrap(text, width, ["  "]);
      assert.ok(lines.every((line) => widthOf(line) <= width));
      assert.equal(plainText(lines).replace(/\s/g, ""), inert(text).replace(/\s/g, ""));
    }),
    { seed: 1 },
  );
});

Deno.test("a cell is exactly as wide as asked", async () => {
  await fc.assert(
    fc.property(
      text,
      fc.integer({ min: 1, max: 30 }),
      (text, width) => widthOf([cell(text, width)]) === width,
    ),
    { seed: 1 },
  );
});

Deno.test("columns line up wide characters and figures", () => {
  const lines = columns([["注文", "5", "x"], ["a", "120", "y"]], { right: [1] });
  assert.equal(plainText(lines), "注文    5  x\na     120  y");
});
