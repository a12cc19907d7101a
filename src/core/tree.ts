/** The files of a git tree, by their paths from the top. */
export interface Tree {
  paths: readonly string[];
  /** The text of each file, BOM and line ends as stored. A path that the tree lacks is left out. */
  read(paths: readonly string[]): Promise<Map<string, string>>;
}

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
