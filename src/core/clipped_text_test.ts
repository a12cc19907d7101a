import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ClippedText } from "./clipped_text.ts";

Deno.test("ClippedText says how much it left out", () => {
  const clipped = new ClippedText(2, 3);
  clipped.append("abcde");
  assert.equal(`${clipped}`, "abcde");
  clipped.append("fg");
  assert.equal(`${clipped}`, "ab\n[2 characters left out]\nefg");
});

Deno.test("ClippedText keeps the start and the end, however the text is cut", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), fc.nat(20), fc.nat(20), (chunks, head, tail) => {
      const clipped = new ClippedText(head, tail);
      const kept = chunks.map((chunk) => clipped.append(chunk)).join("");
      const whole = chunks.join("");
      const omitted = Math.max(0, whole.length - head - tail);
      assert.deepEqual(
        [kept, clipped.head, clipped.omitted, clipped.tail],
        [whole.slice(0, head), kept, omitted, whole.slice(head + omitted)],
      );
    }),
    { seed: 1 },
  );
});
