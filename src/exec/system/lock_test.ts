import assert from "node:assert/strict";
import { once } from "node:events";
import { tryLock } from "./lock.ts";

Deno.test("a lock is free once let go, though another thread is starting children", async () => {
  const path = Deno.makeTempFileSync();
  const children = new Worker(
    `data:text/javascript,postMessage("up");
    for (let n = 0; n < 50; n++) new Deno.Command("true").outputSync();
    postMessage("done");`,
    { type: "module" },
  );
  await once(children, "message");
  const done = once(children, "message");
  let refused = 0;
  for (let n = 0; n < 5000; n++) {
    using held = tryLock(path);
    if (!held) refused++;
  }
  await done;
  children.terminate();
  Deno.removeSync(path);
  assert.equal(refused, 0);
});
