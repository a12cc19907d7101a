// Merges trees with no checkout, and with a base of the caller's choosing.
import { join } from "node:path";
import { isFile } from "../system/files.ts";
import { joinNul, splitNul } from "./git.ts";
import { scratchFolder } from "./scratch.ts";
import type { Snapshots } from "./snapshots.ts";

export interface Merged {
  /** With conflict markers in it, if there are `conflicts`. */
  tree: string;
  conflicts: string[];
}

/** `ours` with the change from `base` to `theirs`. All three are trees or commits, and `names` label the two sides of a conflict. */
export async function mergeTrees(
  snapshots: Snapshots,
  { base, ours, theirs }: { base: string; ours: string; theirs: string },
  names: [ours: string, theirs: string],
): Promise<Merged> {
  if (base === ours) return { tree: await snapshots.git(["rev-parse", `${theirs}^{tree}`]), conflicts: [] };
  using scratch = scratchFolder(snapshots.repository);
  const env = { [`GITHEAD_${ours}`]: names[0], [`GITHEAD_${theirs}`]: names[1] };
  const where = { workTree: join(scratch.dir, "files"), index: join(scratch.dir, "index"), env };
  Deno.mkdirSync(where.workTree, { recursive: true });
  await snapshots.git(["read-tree", ours], where);
  // `merge-tree` would need git 2.38. This takes a file that is missing for one that is unchanged.
  const failure = await snapshots.git(["merge-recursive", base, "--", ours, theirs], where)
    .then(() => undefined, (error: unknown) => error);
  const stages = splitNul(await snapshots.git(["ls-files", "--unmerged", "-z"], where));
  if (failure && stages.length === 0) throw failure;
  const last = new Map(stages.map((line) => [line.slice(line.indexOf("\t") + 1), line]));
  const conflicts = [...last.keys()];
  if (conflicts.length > 0) {
    const sides = [...last.values()].map((line) => line.replace(/ \d\t/, " 0\t"));
    const marked = conflicts.filter((path) => isFile(join(where.workTree, path)));
    await snapshots.git(["update-index", "--replace", "-z", "--index-info"], {
      ...where,
      input: joinNul(sides),
    });
    await snapshots.git(["update-index", "-z", "--stdin"], { ...where, input: joinNul(marked) });
  }
  return { tree: await snapshots.git(["write-tree"], where), conflicts };
}
