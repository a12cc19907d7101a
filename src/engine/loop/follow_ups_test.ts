import assert from "node:assert/strict";
import { memoryStore } from "../../../tests/support/memory_store.ts";
import { FollowUps } from "./follow_ups.ts";

async function projectWith(...ids) {
  const store = memoryStore();
  for (const id of ids) await store.append(id, 0, ["{}"]);
  return { store, config: { store: { lease: 0.01 } } };
}

Deno.test("after a commit, what was refused is tried again, and what failed is kept for the end", async () => {
  const [tries, faults] = [[], [{ feature: "b", message: "No" }]];
  const carryOut = (ids) =>
    tries.push(ids) === 1 ? { refused: [{ feature: "a", message: "Not yet" }], faults } : {};
  using followUps = new FollowUps(await projectWith("a", "b", "c"), { carryOut }, {});
  followUps.start("d");
  assert.deepEqual(await followUps.finish(), faults);
  assert.deepEqual(tries, [["a", "b", "c"], ["d", "a"]]);
});

for (const kind of ["faults", "refused"]) {
  Deno.test(`under --watch ${kind} are told at once, and once, and are tried until they are gone`, async () => {
    const [told, tries, mended] = [[], [], Promise.withResolvers()];
    const fault = { feature: "a", message: "No" };
    const carryOut = (ids) =>
      tries.push([ids, told.length]) < 3 ? { [kind]: [fault] } : (mended.resolve(), {});
    const options = { watch: true, onFault: (fault) => told.push(fault) };
    using followUps = new FollowUps(await projectWith("a"), { carryOut }, options);
    await mended.promise;
    assert.deepEqual(tries, [[["a"], 0], [["a"], 1], [["a"], 1]]);
    assert.deepEqual(await followUps.finish(), []);
  });
}
