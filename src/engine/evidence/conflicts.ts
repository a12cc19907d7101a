// A repair of a merge leaves no conflict marker behind.
import { splitNul } from "../../exec/git/git.ts";
import { type Evidence } from "./evidence.ts";

export const conflicts: Evidence = {
  source: "guard",
  isFinal: true,
  async gather({ feature, facts: { progress }, own }) {
    if (!progress.reopened) return [];
    const marked = [
      "diff-tree",
      "-r",
      "-z",
      "--name-only",
      "--pickaxe-regex",
      "-S^(<{7}|>{7}) ",
      progress.base.tree,
      own,
    ];
    return splitNul(await feature.snapshots.git(marked)).map((file) => ({
      file,
      detail: "Conflict markers are left in it",
    }));
  },
};
