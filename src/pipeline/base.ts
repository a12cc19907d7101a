// The commit that a feature starts from, and what the project looks like there.
import { DETECTED_FROM, detectProject } from "../checks/detect.ts";
import { HarnessError } from "../core/error.ts";
import type { EventOf } from "../core/events.ts";
import { askGit, git, splitNul } from "../git/git.ts";
import type { Feature } from "./feature.ts";
import type { Project } from "./project.ts";

export type Base = Omit<EventOf<"based">, "type" | "tree" | "red">;

/** With no `ref`, the current branch and commit. */
export async function resolveBase({ repository: { root } }: Project, ref = "HEAD"): Promise<Base> {
  const revision = ["rev-parse", "--verify", "--quiet", "--end-of-options"];
  const commit = await askGit(root, [...revision, `${ref}^{commit}`]);
  if (!commit) {
    throw ref === "HEAD"
      ? new HarnessError("operational", "This branch has no commit to start from", {
        hint: 'Make one first: git add -A && git commit -m "Start"',
      })
      : new HarnessError("usage", `"${ref}" is not a branch, tag or commit`, {
        hint: "See: git branch --all",
      });
  }
  const [name, files] = await Promise.all([
    askGit(root, ["rev-parse", "--symbolic-full-name", ...revision.slice(1), ref]),
    rootFiles(root, commit),
  ]);
  const named = name?.match(/^refs\/(?:heads|remotes|tags)\/(.+)/)?.[1];
  return { ref: named ?? commit, commit, detected: detectProject(files) };
}

export async function basedOn(feature: Feature, base: Base, red: boolean): Promise<EventOf<"based">> {
  return {
    type: "based",
    ...base,
    tree: await feature.snapshots.treeWithout(base.commit, feature.ownPaths),
    red,
  };
}

async function rootFiles(root: string, commit: string): Promise<Map<string, string>> {
  const listing = splitNul(await git(root, ["ls-tree", "-z", commit]));
  return new Map(
    await Promise.all(listing.map(async (line): Promise<[string, string]> => {
      const name = line.slice(line.indexOf("\t") + 1);
      if (line.split(" ")[1] !== "blob") return [`${name}/`, ""];
      return [
        name,
        DETECTED_FROM.includes(name) ? await git(root, ["cat-file", "blob", `${commit}:${name}`]) : "",
      ];
    })),
  );
}
