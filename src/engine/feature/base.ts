// The commit that a feature starts from, and what the project looks like there.
import { dirname, isAbsolute, join } from "node:path";
import { HarnessError } from "../../core/error.ts";
import type { EventOf } from "../../core/events.ts";
import { readBlobs } from "../../exec/git/blobs.ts";
import { pin } from "../../exec/git/commit.ts";
import { askGit, git, splitNul } from "../../exec/git/git.ts";
import type { Feature } from "./feature.ts";
import type { Project } from "./project.ts";

const MOST_LINKS = 500;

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
  const [name, detected] = await Promise.all([
    askGit(root, ["rev-parse", "--symbolic-full-name", ...revision.slice(1), ref]),
    detectAt(root, commit),
  ]);
  const named = name?.match(/^refs\/(?:heads|remotes|tags)\/(.+)/)?.[1];
  return { ref: named ?? commit, commit, detected };
}

export async function basedOn(feature: Feature, base: Base, red: boolean): Promise<EventOf<"based">> {
  await pin(feature.project.repository.root, feature.id, base.commit);
  return {
    type: "based",
    ...base,
    tree: await feature.snapshots.treeWithout(base.commit, feature.ownPaths),
    red,
  };
}

async function detectAt(root: string, commit: string): Promise<Base["detected"]> {
  const { commandsOf, detectProject } = await import("../../tools/project/detect/detect.ts");
  const listing = splitNul(await git(root, ["ls-tree", "-r", "-z", commit]));
  const pathOf = (line: string): string => line.slice(line.indexOf("\t") + 1);
  const read = async (wanted: readonly string[]): Promise<Map<string, string>> => {
    const named = wanted.filter((path) => !path.includes("\n"));
    const texts = await readBlobs(root, named.map((path) => `${commit}:${path}`));
    return new Map(named.map((path, index) => [path, texts[index] ?? ""]));
  };
  const links = [
    ...await read(listing.filter((line) => line.startsWith("120000")).slice(0, MOST_LINKS).map(pathOf)),
  ]
    .flatMap(([path, text]) =>
      isAbsolute(text) ? [] : [[path, join(dirname(path), text).replace(/\/$/, "")] as const]
    )
    .filter(([, target]) => !/^\.{1,2}(?:\/|$)/.test(target));
  return {
    ...commandsOf(await detectProject({ paths: listing.map(pathOf), read })),
    ...links.length > 0 && { links: Object.fromEntries(links) },
  };
}
