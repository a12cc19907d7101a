import assert from "node:assert/strict";
import { isToolOutput } from "./tool_output.ts";

Deno.test("isToolOutput knows caches anywhere, and build folders only outside the source", () => {
  const output = [
    "dist/",
    "packages/a/build/x.js",
    "src/__pycache__/",
    ".pytest_cache/",
    "src/a.pyc",
    "debug.log",
  ];
  const work = ["src/build/rules.ts", "src/lib/", "local_settings.py", ".env", ".vscode/settings.json"];
  assert.deepEqual([...output, ...work].filter(isToolOutput), output);
});
