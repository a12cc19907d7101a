import assert from "node:assert/strict";
import { patchedFiles } from "./payload.ts";

Deno.test("patchedFiles finds every header, and takes no line of content for one", () => {
  const patch = [
    "*** Begin Patch",
    "*** Add File: new file.txt",
    "+*** Add File: added text",
    "  *** Delete File: /elsewhere/gone.txt ",
    "*** Update File: ../a.txt",
    "*** Move to: b.txt",
    "@@",
    " *** Delete File: context",
    "-*** Delete File: removed text",
    "*** End Patch",
  ];
  for (const eol of ["\n", "\r\n"]) {
    assert.deepEqual(
      patchedFiles(patch.join(eol), "/repo/src"),
      ["/repo/src/new file.txt", "/elsewhere/gone.txt", "/repo/src/../a.txt", "/repo/src/b.txt"],
    );
  }
});
