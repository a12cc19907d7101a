import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { activeRoot, writeBinding } from "./binding.ts";

Deno.test("a copy of a repository names no checkout of the original", () => {
  const top = Deno.makeTempDirSync();
  const dir = (repository, id) => join(top, repository, ".git/agent-harness/features", id);
  Deno.mkdirSync(join(top, "linked/.git"), { recursive: true });
  writeBinding({ feature: "f", root: join(top, "original"), dir: dir("original", "f") });
  writeBinding({ feature: "g", root: join(top, "linked"), dir: dir("original", "g") });
  cpSync(join(top, "original"), join(top, "copy"), { recursive: true });
  assert.deepEqual(
    ["original", "copy"].flatMap((repository) => ["f", "g"].map((id) => activeRoot(dir(repository, id)))),
    [join(top, "original"), join(top, "linked"), join(top, "copy"), undefined],
  );
  Deno.removeSync(top, { recursive: true });
});
