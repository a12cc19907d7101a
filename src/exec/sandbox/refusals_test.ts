import assert from "node:assert/strict";
import { expandHome } from "../places.ts";
import { explainRefusals } from "./refusals.ts";

const linuxOnly = { ignore: Deno.build.os !== "linux" };

Deno.test("explainRefusals() finds the path in each tool's own wording", linuxOnly, () => {
  for (
    const output of [
      "touch: cannot touch '/data/db/x': Read-only file system",
      "/bin/sh: 1: cannot create /data/db/x: Read-only file system",
      "/bin/bash: line 1: /data/db/x: Read-only file system\r\n",
      "\x1b[31mError: EROFS: read-only file system, open '/data/db/x'\x1b[0m",
      "OSError: [Errno 30] Read-only file system: '/data/db/x'",
      "go: open /data/db/x: read-only file system",
      "error: failed to open `/data/db/x`\n\nCaused by:\n  Read-only file system (os error 30)",
      "java.io.FileNotFoundException: /data/db/x (Read-only file system)",
    ]
  ) {
    assert.deepEqual(explainRefusals(output, "/code/shop"), [
      "The sandbox refused a write to /data/db/x",
      'To allow it, add to harness.config.json: "sandbox": { "writable": ["/data/db"] }',
    ], output);
  }
});

Deno.test("explainRefusals() offers neither the checkout nor the whole home folder", linuxOnly, () => {
  const explain = (path) => explainRefusals(`mkdir ${path}: read-only file system`, "/code/shop");
  assert.deepEqual(explain("/code/shop/dist"), [
    "The sandbox refused a write to /code/shop/dist, which is never writable",
  ]);
  assert.match(explain(expandHome("~/.tool"))[1], /\["~\/\.tool"\]/);
});

Deno.test("explainRefusals() says nothing of an ordinary failure", () => {
  assert.deepEqual(explainRefusals("cat: /data/x: No such file or directory\n1 failed", "/code/shop"), []);
});
