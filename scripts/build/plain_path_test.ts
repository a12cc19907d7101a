import assert from "node:assert/strict";
import { win32 } from "node:path";
import { withSlashes } from "./plain_path.ts";

Deno.test("withSlashes keeps drives and shares, and gives paths as git spells them", () => {
  const { dirname, isAbsolute, join, relative, resolve } = withSlashes(win32);
  assert.equal(join("C:\\code", "shop/../till", "src"), "C:/code/till/src");
  assert.equal(resolve("C:/code", "D:\\other"), "D:/other");
  assert.equal(relative("C:/code", "c:\\Code\\src\\a.ts"), "src/a.ts");
  assert.equal(join("//server/share", "a"), "//server/share/a");
  assert.deepEqual([dirname("C:/code"), dirname("C:/")], ["C:/", "C:/"]);
  assert.ok(isAbsolute("C:/code"));
});
