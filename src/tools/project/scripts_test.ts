import assert from "node:assert/strict";
import { join } from "node:path";
import { readScripts } from "./scripts.ts";

function hooksNamed(name) {
  const root = Deno.makeTempDirSync();
  try {
    Deno.writeTextFileSync(join(root, name), "exit 1\n");
    return Object.keys(readScripts(root, "hooks", "."));
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}

Deno.test("readScripts() refuses a lifecycle script that is meant for an event and would never run", () => {
  for (const name of ["pre_comit.sh", "pre-commit.sh", "precommit-blocking.sh", "parked_notify.sh"]) {
    assert.throws(() => hooksNamed(name), /is named for no event/, name);
  }
  for (const name of ["Pre_Security_Review-blocking.sh", "parked-notify.py", "post_commit", "prepare.sh"]) {
    assert.deepEqual(hooksNamed(name), [name]);
  }
});
