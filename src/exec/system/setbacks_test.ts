import assert from "node:assert/strict";
import { Setbacks } from "./setbacks.ts";

Deno.test("a job's wait doubles up to a limit, and each cause is news once", () => {
  const setbacks = new Setbacks(300_000);
  const fail = (message) => Object.values(setbacks.add("a", message, 100_000));
  assert.deepEqual(["No", "No", "Never"].map(fail), [[100_000, true], [200_000, false], [300_000, true]]);
  assert.deepEqual([setbacks.holds("a"), setbacks.holds("b")], [true, false]);
  setbacks.delete("a");
  assert.deepEqual(fail("Never"), [100_000, true]);
});
