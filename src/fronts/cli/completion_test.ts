import assert from "node:assert/strict";
import { candidatesFor } from "./completion.ts";
import type { Fronts } from "./fronts.ts";
import { buildProgram } from "./program.ts";

Deno.test("candidatesFor offers commands, flags, choices and features, each in its place", async () => {
  const program = await buildProgram({} as Fronts);
  const expected = {
    "ap": "approve",
    "__": "",
    "queue pa": "pause",
    "queue add --tr": "--track",
    "queue add --track q": "quick",
    "queue add --track=q": "--track=quick",
    "queue add --track = q": "quick",
    "queue add --track =": "standard quick strict",
    "approve --budget = 5 r": "refunds",
    "queue add --after ": "coupons refunds",
    "queue add --id ": "",
    "queue add --file ": "",
    "queue add pause ": "",
    "approve r": "refunds",
    "approve --budget 5 --force ": "coupons refunds",
    "answer coupons ": "",
    "completions ": "bash zsh fish",
    "nonsense ": "",
  };
  for (const [line, words] of Object.entries(expected)) {
    const found = await candidatesFor(
      program,
      line.split(" "),
      () => Promise.resolve(["coupons", "refunds"]),
    );
    assert.equal(found.map(({ word }) => word).join(" "), words, line);
  }
});
