// Commits the logs of an unfinished feature to a branch of their own. No checkout, index or hook is involved.
import { join } from "node:path";
import type { Config } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { checkoutOf, tipOf } from "../../exec/git/commit.ts";
import { git, joinNul } from "../../exec/git/git.ts";
import type { Repository } from "../../exec/git/repository.ts";
import { listFolder } from "../../exec/system/files.ts";
import { fitToCommit } from "../../tools/secrets/fit_to_commit.ts";

/** The feature's own branch is kept for the tree that was reviewed. */
export function logBranchOf(feature: string): string {
  return `audit/${feature}`;
}

/** Adds the files of `folder` to those that the branch has. */
export async function commitLogs(
  project: { repository: Repository; config: Config },
  branch: string,
  folder: string,
  message: string,
): Promise<void> {
  const { root } = project.repository;
  const checkout = await checkoutOf(root, branch);
  if (checkout) throw new HarnessError("operational", `The branch ${branch} is checked out in ${checkout}`);
  const tip = await tipOf(root, branch);
  const names = listFolder(folder).map(({ name }) => name);
  const blobs: string[] = [];
  for (const name of names) {
    const input = await fitToCommit(project, Deno.readTextFileSync(join(folder, name)));
    blobs.push(await git(root, ["hash-object", "-w", "--stdin"], { input }));
  }
  const earlier = tip ? (await git(root, ["ls-tree", "-z", tip])).split("\0") : [];
  const entries = [
    ...earlier.filter((entry) => entry && !names.some((name) => entry.endsWith(`\t${name}`))),
    ...names.map((name, index) => `100644 blob ${blobs[index]}\t${name}`),
  ];
  const tree = await git(root, ["mktree", "-z"], { input: joinNul(entries) });
  const commit = await git(root, ["commit-tree", ...tip ? ["-p", tip] : [], "-m", message, tree]);
  await git(root, ["update-ref", "-m", "agent-harness", `refs/heads/${branch}`, commit, tip ?? ""]);
}
