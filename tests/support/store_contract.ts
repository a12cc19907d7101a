// What every store has to do. `open` gives two handles on one new, empty store, as two processes would have.
import assert from "node:assert/strict";
import type { Store } from "../../src/store/store.ts";

type Open = (cleanUp: AsyncDisposableStack) => [Store, Store] | Promise<[Store, Store]>;

const RULES: Record<string, (a: Store, b: Store) => Promise<void>> = {
  async "reads lines from any position, whoever wrote them"(a, b) {
    assert.deepEqual(await a.read("f"), []);
    assert.ok(await a.append("f", 0, ["é", "two"]));
    assert.ok(await b.append("f", 2, ["three"]));
    assert.deepEqual(await a.read("f", 2), ["three"]);
    assert.deepEqual(await b.read("f", 1), ["two", "three"]);
    assert.deepEqual([await a.read("f", 3), (await a.read("f")).length], [[], 3]);
  },

  async "lets one of many appends at a position win, whole"(a, b) {
    const rivals = [a, b, a, b].map((store, n) => store.append("f", 0, [`${n}`, `${n}`]));
    const won = await Promise.all(rivals);
    assert.equal(won.filter(Boolean).length, 1);
    assert.deepEqual(await b.read("f"), [`${won.indexOf(true)}`, `${won.indexOf(true)}`]);
    assert.deepEqual([await a.append("f", 1, ["early"]), await a.append("f", 3, ["late"])], [false, false]);
  },

  async "lists the journals that hold a line"(a, b) {
    for (const name of ["g", "f"]) await a.append(name, 0, ["x"]);
    await a.putBlob("blob-only", "x");
    assert.deepEqual(await b.list(), ["f", "g"]);
  },

  async "keeps blobs by their hash"(a, b) {
    const hash = await a.putBlob("f", "abc");
    assert.match(hash, /^ba7816bf/);
    assert.equal(await a.putBlob("f", "abc"), hash);
    assert.deepEqual([await b.getBlob("f", hash), await b.getBlob("f", "0".repeat(64))], ["abc", undefined]);
  },

  async "gives a lease to one holder at a time"(a, b) {
    {
      await using lease = await a.lease("f");
      await using other = await b.lease("g");
      assert.ok(lease && other && await b.isLeased("f"));
      assert.deepEqual([await b.lease("f"), await a.lease("f")], [undefined, undefined]);
    }
    assert.equal(await b.isLeased("f"), false);
    await using again = await b.lease("f");
    assert.ok(again);
  },

  async "tells a watcher of another's append"(a, b) {
    const heard = Promise.withResolvers();
    const patience = setTimeout(() => heard.reject(new Error("Nothing was heard")), 30_000);
    using _watch = b.watch(heard.resolve);
    await a.append("f", 0, ["x"]);
    assert.ok(["f", undefined].includes(await heard.promise.finally(() => clearTimeout(patience))));
  },
};

export function testStore(name: string, open: Open, options: { ignore?: boolean } = {}): void {
  for (const [rule, check] of Object.entries(RULES)) {
    Deno.test(`${name} ${rule}`, options, async () => {
      await using cleanUp = new AsyncDisposableStack();
      await check(...await open(cleanUp));
    });
  }
}
