import assert from "node:assert/strict";
import { graphRows } from "./schedule.ts";

function draw(order: string, ...pairs: string[]): string[] {
  const edges = pairs.map(([from, to]) => ({ from, to, reason: "" }));
  return graphRows({ order: [...order], edges }).map(({ node, id }) => `${node} ${id}`);
}

Deno.test("a chain stays in one column", () => {
  assert.deepEqual(draw("abc", "ab", "bc"), ["● a", "● b", "● c"]);
});

Deno.test("a diamond forks, crosses and joins", () => {
  assert.deepEqual(draw("abcd", "ab", "ac", "bd", "cd"), ["●     a", "├─●   b", "╰─│─● c", "  ╰─● d"]);
});

Deno.test("an independent task stands clear of the lanes that pass it", () => {
  assert.deepEqual(draw("abc", "ac"), ["●   a", "│ ● b", "●   c"]);
});
