// Commits and branches in the user's repository.
import { join } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { exists } from "../system/files.ts";
import { askGit, git, splitNul, tryGit } from "./git.ts";

/** While one of these files is in the git directory, a commit takes another parent or author from it. */
const UNFINISHED_OPERATIONS = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick" };

/** Our commit would conclude the user's merge without its changes, and git would then never bring them in. */
export async function assertNothingUnfinished(cwd: string): Promise<void> {
  const gitDir = await git(cwd, ["rev-parse", "--absolute-git-dir"]);
  for (const [file, operation] of Object.entries(UNFINISHED_OPERATIONS)) {
    if (!exists(join(gitDir, file))) continue;
    throw new HarnessError("refusal", `Cannot commit while a ${operation} is under way in ${cwd}`, {
      hint: `A person ends it first: git ${operation} --abort`,
    });
  }
}

export function gitPath(cwd: string, name: string): Promise<string> {
  return git(cwd, ["rev-parse", "--path-format=absolute", "--git-path", name]);
}

export function tipOf(cwd: string, branch: string): Promise<string | undefined> {
  return askGit(cwd, ["rev-parse", "--verify", "--quiet", `refs/heads/${branch}`]);
}

export async function isAncestor(cwd: string, ancestor: string, commit: string): Promise<boolean> {
  return (await tryGit(cwd, ["merge-base", "--is-ancestor", ancestor, commit])).ok;
}

/** The worktree in which this branch is checked out, if there is one. */
export async function checkoutOf(cwd: string, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  // The pattern also matches the branches under this name, such as feature/a/b for feature/a.
  const listing = await git(cwd, ["for-each-ref", "--count=1", "--format=%(refname)%00%(worktreepath)", ref]);
  const [found, checkout] = splitNul(listing);
  return found === ref ? checkout : undefined;
}

/**
 * Where the branch is checked out, git itself keeps uncommitted edits, or refuses if one is in the way.
 * So it does for ignored files, except those at or under the paths `expendable`.
 */
export async function advanceBranch(
  cwd: string,
  branch: string,
  { from = "", to, reason, expendable }: { from?: string; to: string; reason: string; expendable?: string[] },
): Promise<{ ok: boolean; stderr: string }> {
  const checkout = await checkoutOf(cwd, branch);
  if (!checkout) return await tryGit(cwd, ["update-ref", "-m", reason, `refs/heads/${branch}`, to, from]);
  const mayOverwrite = expendable !== undefined &&
    (await filesInTheWay(checkout, to)).every((path) => expendable.some((each) => path.startsWith(each)));
  const ignored = mayOverwrite ? "--overwrite-ignore" : "--no-overwrite-ignore";
  return await tryGit(checkout, ["merge", "--quiet", "--ff-only", "--no-autostash", ignored, to], {
    uninterrupted: true,
  });
}

async function filesInTheWay(checkout: string, commit: string): Promise<string[]> {
  const added = await git(checkout, [
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    "--diff-filter=A",
    "HEAD",
    commit,
  ]);
  return splitNul(added).filter((path) => exists(join(checkout, path)));
}

export async function assertIdentity(cwd: string): Promise<void> {
  const identities = await Promise.all(
    ["AUTHOR", "COMMITTER"].map((who) => askGit(cwd, ["var", `GIT_${who}_IDENT`])),
  );
  if (identities.every(Boolean)) return;
  throw new HarnessError("operational", "Cannot commit, since git has no user name or e-mail address", {
    hint: 'Set them: git config user.name "<name>" && git config user.email "<address>"',
  });
}

/** Undefined while HEAD is detached. */
export async function currentBranch(cwd: string): Promise<string | undefined> {
  return await askGit(cwd, ["branch", "--show-current"]) || undefined;
}

/** Keeps a commit from `git gc`, whatever becomes of the branch that it was on. With none, lets it go. */
export async function pin(cwd: string, feature: string, commit?: string): Promise<void> {
  const ref = `refs/agent-harness/pins/${feature}`;
  await git(cwd, ["-c", "core.hooksPath=/dev/null", "update-ref", ...commit ? [ref, commit] : ["-d", ref]]);
}
