import type { Tree } from "../../src/core/tree.ts";

/** A tree held in memory. */
export function treeOf(files: Readonly<Record<string, string>>): Tree {
  const texts = new Map(Object.entries(files));
  return {
    paths: [...texts.keys()],
    read(paths) {
      const wanted = new Set(paths);
      return Promise.resolve(new Map([...texts].filter(([path]) => wanted.has(path))));
    },
  };
}
