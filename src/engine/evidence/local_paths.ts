// Finds where a change names a path that exists only on this machine. It would pass here, and nowhere else.
import { isAbsolute } from "node:path";
import { splitNul } from "../../exec/git/git.ts";
import { workspaceRoot } from "../../exec/places.ts";
import { type Evidence, inspection } from "./evidence.ts";

const LINK = "120000";

export const localPaths: Evidence = inspection(async ({ feature }, { from, to }) => {
  const { snapshots, project: { repository: { root }, config } } = feature;
  const changes = await snapshots.changes(from, to);
  if (changes.length === 0) return [];
  const named = await snapshots.git(
    [
      "diff-tree",
      "-r",
      "-z",
      "--name-only",
      "--diff-filter=d",
      `-S${workspaceRoot(root, config)}/`,
      from,
      to,
    ],
  );
  const files = new Set(splitNul(named));
  for (const { path, object } of changes.filter(({ mode }) => mode === LINK)) {
    const target = await snapshots.git(["cat-file", "blob", object]);
    if (isAbsolute(target) && `${target}/`.startsWith(`${root}/`)) files.add(path);
  }
  return [...files].map((file) => ({
    file,
    detail:
      "This holds the absolute path of a workspace or checkout, which no other clone has. Make it relative",
  }));
});
