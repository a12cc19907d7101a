// A store that lives in this process, for tests of the engine.
import { createHash } from "node:crypto";
import type { Store } from "../../src/store/store.ts";

export function memoryStore(): Store & { journals: ReadonlyMap<string, string[]> } {
  const journals = new Map<string, string[]>();
  const blobs = new Map<string, string>();
  const leases = new Set<string>();
  const listeners = new Set<(journal: string) => void>();
  return {
    journals,
    read: (journal, position = 0) => Promise.resolve(journals.get(journal)?.slice(position) ?? []),
    append(journal, position, lines) {
      const before = journals.get(journal) ?? [];
      if (before.length !== position) return Promise.resolve(false);
      journals.set(journal, [...before, ...lines]);
      for (const listener of listeners) listener(journal);
      return Promise.resolve(true);
    },
    list: () => Promise.resolve([...journals.keys()].sort()),
    watch(listener) {
      listeners.add(listener);
      return { [Symbol.dispose]: () => listeners.delete(listener) };
    },
    putBlob(journal, text) {
      const hash = createHash("sha256").update(text).digest("hex");
      blobs.set(`${journal}/${hash}`, text);
      return Promise.resolve(hash);
    },
    getBlob: (journal, hash) => Promise.resolve(blobs.get(`${journal}/${hash}`)),
    lease(journal) {
      if (leases.has(journal)) return Promise.resolve(undefined);
      leases.add(journal);
      return Promise.resolve({ [Symbol.asyncDispose]: () => Promise.resolve(void leases.delete(journal)) });
    },
    isLeased: (journal) => Promise.resolve(leases.has(journal)),
  };
}
