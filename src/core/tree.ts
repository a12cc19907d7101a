/** The files of a git tree, by their paths from the top. */
export interface Tree {
  paths: readonly string[];
  /** The text of each file, BOM and line ends as stored. A path that the tree lacks is left out. */
  read(paths: readonly string[]): Promise<Map<string, string>>;
}
