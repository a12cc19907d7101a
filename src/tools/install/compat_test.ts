import assert from "node:assert/strict";
import { satisfies } from "./compat.ts";

Deno.test("satisfies takes a bare version as a floor and all else as a range", () => {
  for (const met of ["0.2", "0.3.1", "v0.1.0", " 0 ", "^0.3", "0.3.*", ">=0.2, <0.4", "=0.3.1"]) {
    assert.equal(satisfies(met, "0.3.1"), true, met);
  }
  for (const unmet of ["0.3.2", "1", "^0.2", "0.2.*", ">=0.1,<0.3", "=0.3.0"]) {
    assert.equal(satisfies(unmet, "0.3.1"), false, unmet);
  }
});

Deno.test("satisfies refuses what is no requirement", () => {
  for (const text of ["", ",", "latest", "1.2.3.4", ">="]) {
    assert.throws(() => satisfies(text), /Cannot read/, text);
  }
});
