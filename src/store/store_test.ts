import assert from "node:assert/strict";
import { memoryStore } from "../../tests/support/memory_store.ts";
import { testStore } from "../../tests/support/store_contract.ts";
import { FileStore } from "./file_store.ts";

function folderIn(cleanUp) {
  return cleanUp.adopt(Deno.makeTempDirSync(), (folder) => Deno.removeSync(folder, { recursive: true }));
}

testStore("FileStore", (cleanUp) => {
  const folder = folderIn(cleanUp);
  return [new FileStore(folder), new FileStore(folder)];
});

testStore("the tests' own store", () => {
  const store = memoryStore();
  return [store, store];
});

Deno.test("FileStore passes over a line that a crash cut short, and writes over it", async () => {
  using cleanUp = new DisposableStack();
  const folder = folderIn(cleanUp);
  const store = new FileStore(folder);
  await store.append("f", 0, ["one"]);
  Deno.writeTextFileSync(`${folder}/features/f/journal.jsonl`, "tw", { append: true });
  assert.deepEqual(await store.read("f"), ["one"]);
  assert.ok(await store.append("f", 1, ["two"]));
  assert.deepEqual(await new FileStore(folder).read("f"), ["one", "two"]);
});
