import assert from "node:assert/strict";
import * as fc from "fast-check";
import { jsonLines } from "./json_lines.ts";

Deno.test("jsonLines finds the same objects however the text is cut", async () => {
  const objects = fc.array(fc.record({ text: fc.string({ unit: "binary" }) }));
  await fc.assert(
    fc.property(objects, fc.integer({ min: 1, max: 40 }), (given, size) => {
      const text = given.map((object) => `warning {}\n{broken\n\n${JSON.stringify(object)}\r\n`).join("");
      const found: unknown[] = [];
      const feed = jsonLines((value) => found.push(value));
      for (let start = 0; start < text.length; start += size) feed(text.slice(start, start + size));
      assert.equal(JSON.stringify(found), JSON.stringify(given));
    }),
    { seed: 1 },
  );
});
