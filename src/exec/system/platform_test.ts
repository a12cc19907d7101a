import assert from "node:assert/strict";
import { ownSpelling } from "./platform.ts";
import { windowsProcesses } from "./process_table.ts";

Deno.test("ownSpelling gives one form to a Windows path, and leaves any other system's alone", () => {
  for (const path of ["C:\\code\\a b", "c:/code/a b", "/c/code/a b", "\\\\?\\C:\\code\\a b"]) {
    assert.equal(ownSpelling(path, true), "C:/code/a b");
    assert.equal(ownSpelling(path, false), path);
  }
  assert.equal(ownSpelling("\\\\server\\share\\a", true), "//server/share/a");
  for (const path of ["/code/a", "c/a", "/dev/null"]) assert.equal(ownSpelling(path, true), path);
});

Deno.test("windowsProcesses forgets a parent whose number has gone to a younger process", () => {
  const entries = windowsProcesses("0 0 \r\n10 4 1000\r\n20 10 2000\r\n30 20 1500\r\n");
  assert.deepEqual(entries.map(({ pid, parent }) => [pid, parent]), [[10, 0], [20, 10], [30, 0]]);
});
