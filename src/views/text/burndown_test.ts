import assert from "node:assert/strict";
import { plainText, widthOf } from "./lines.ts";
import { burndownChart } from "./burndown.ts";

function chart(spent: number[], width = 30) {
  const points = spent.map((tokens) => ({ at: "", tokens }));
  return burndownChart({ budget: 1000, warn_pct: 80, halt_pct: 100, points }, width, 6);
}

Deno.test("spend is drawn against both marks", () => {
  assert.deepEqual(plainText(chart([200, 800], 23)).split("\n"), [
    "   1k 100%┤╌╌╌╌╌╌╌╌╌╌╌╌",
    "  800  80%┤╌╌╌╌████╌╌╌╌",
    "          │    ████",
    "          │    ████",
    "          │████████",
    "         0└ 800 (80%) in 2 calls",
  ]);
});

Deno.test("an overrun of many calls keeps the marks and the width", () => {
  const lines = chart(Array.from({ length: 500 }, (_, call) => call * 20));
  assert.match(plainText(lines), /100%┤.*\n.*80%┤/);
  assert.ok(lines.slice(0, -1).every((line) => widthOf(line) === 30));
});
