import assert from "node:assert/strict";
import * as fc from "fast-check";
import { z } from "zod";
import { formatJson, parseJson } from "./json_file.ts";

const schema = z.object({ names: z.array(z.string()).default([]) });

function read(text: string): string[] {
  return parseJson(text, schema, "a.json", "Mend it").names;
}

Deno.test("parseJson takes a BOM, comments, trailing commas and an empty file", () => {
  assert.deepEqual(read('\uFEFF// why\r\n{"names": ["a",],}'), ["a"]);
  assert.deepEqual(read(" \n"), []);
});

Deno.test("parseJson names the file, the place and the cause", () => {
  for (
    const [text, message] of [
      ['{\r\n  "names": ["a" "b"]\r\n}', "a.json:2:17: Not valid JSON: comma expected"],
      ['{"names": ["a", 1]}', /^a.json: names.1: .*string/],
      ['{"names":\u00A0[]}', /^a.json:1:10: .*invalid symbol .*U\+00A0/],
      ["```json\n{}\n```", 'a.json:1:1: Not valid JSON: invalid symbol "`"'],
      ["[]", /^a.json: top level: /],
      ["[".repeat(1_000_000), /^a.json: .*100 levels/],
      ["[".repeat(101) + "]".repeat(101), /^a.json: .*100 levels/],
    ] as const
  ) assert.throws(() => read(text), { kind: "operational", hint: "Mend it", message });
});

Deno.test("what formatJson writes is read back whole, and refused if cut short", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary" })), fc.nat(), (names, cut) => {
      const text = formatJson({ names });
      assert.deepEqual(read(text), names);
      assert.throws(() => read(text.slice(0, 1 + cut % (text.length - 2))), /Not valid JSON/);
    }),
    { seed: 1 },
  );
});
