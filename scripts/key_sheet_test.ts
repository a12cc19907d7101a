import assert from "node:assert/strict";
import { keySheet, PAGE, SHEET } from "./key_sheet.ts";

Deno.test("docs/tui.md lists the keys of the table; if not, run scripts/key_sheet.ts", () => {
  const unpadded = (text) => text.trim().replace(/ +/g, " ").replace(/-{3,}/g, "---");
  assert.equal(unpadded(SHEET.exec(Deno.readTextFileSync(PAGE))[0]), unpadded(keySheet()));
});
