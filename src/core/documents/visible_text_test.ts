import assert from "node:assert/strict";
import { issueText, visibleText } from "./visible_text.ts";

Deno.test("what GitHub does not draw is removed", () => {
  for (
    const hidden of [
      "<!-- x\ny -->",
      "<!-- never closed",
      "\u{E0041}\u00AD\u3164\uFE01",
      "[//]: # (z)",
      '[x]: https://a.example "z"',
      "> - [x]:\n>   https://a.example\n>   'y\n>   z'",
      '[x]: a "z"\n<!-- [x] -->',
      '[x]: a "z <!--"',
      "[^1]: y and z\n\n    and more",
    ]
  ) assert.equal(visibleText(`Seen\n\n${hidden}`), "Seen", hidden);
  assert.equal(issueText({ title: "Fix <!-- it -->\u{E0041}", body: null }), "Fix <!-- it -->");
});

Deno.test("what it draws is kept, and a link keeps its address", () => {
  const seen = "`<!-- a -->`\n```\n<!-- b -->\n\n[c]: d\n```\nLog 👩‍💻:\n[ERROR]: failed[^1]\n\n[^1]: A note";
  assert.equal(visibleText(seen), seen);
  assert.equal(visibleText('[x]: https://a.example "z"\n\nSee [X]'), "See [X]\n\n[X]: https://a.example");
});
