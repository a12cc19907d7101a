// Makes a commit as its user would, with the repository's own hooks, of chosen paths only.
import { join } from "node:path";
import { runCommand } from "../checks/run_command.ts";
import { HarnessError } from "../core/error.ts";
import type { Policy, Runner } from "../exec/runner.ts";
import { isExecutable } from "../system/executable.ts";
import { exists, remove } from "../system/files.ts";
import { askGit, git, joinNul, splitNul, tryGit } from "./git.ts";
import { copyIndex, stageable, unhide } from "./working_files.ts";

export interface CommitOptions {
  /** The checkout to commit in, and the one against which a relative `core.hooksPath` is resolved. */
  cwd: string;
  hooksFrom: string;
  /** Taken as they are on disk. Whatever else is staged stays staged, and out of the commit. */
  paths: string[];
  message: string;
  timeout: number;
  runner: Runner;
  policy: Policy;
  logFile: string;
  signal: AbortSignal;
}

export type CommitResult = { commit: string } | { commit?: undefined; hookOutput: string };

const REFUSING_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"];

/** While one of these files is in the git directory, a commit takes another parent or author from it. */
export const UNFINISHED_OPERATIONS = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick" };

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

/** Throws if git itself cannot commit here. A hook's refusal is a result. */
export async function commitPaths(options: CommitOptions): Promise<CommitResult> {
  const { cwd, hooksFrom, paths, message, ...supervision } = options;
  const [index, hooks] = await Promise.all([gitPath(cwd, "index"), gitPath(hooksFrom, "hooks")]);
  await assertCanCommit(cwd, index);
  return await withStaged(cwd, paths, async (env) => {
    const { ending, exitCode, output } = await runCommand({
      ...supervision,
      command: [
        "git",
        "-c",
        `core.hooksPath=${hooks}`,
        "commit",
        "--quiet",
        "--cleanup=whitespace",
        "--file=-",
      ],
      cwd,
      env,
      stdin: message,
    });
    options.signal.throwIfAborted();
    if (ending === "exited" && exitCode === 0) return { commit: await git(cwd, ["rev-parse", "HEAD"]) };
    // Git dies with 128, and leaves with 1 when a hook says no.
    if (exitCode !== 128 && REFUSING_HOOKS.some((hook) => isExecutable(join(hooks, hook)))) {
      return {
        hookOutput: ending === "timeout" ? `Timed out after ${options.timeout} s\n${output}` : output,
      };
    }
    throw new HarnessError("operational", `git commit failed: ${output}`);
  });
}

/** Replaces these paths in the last commit with what is on disk, and runs no hook. */
export function amendPaths(cwd: string, paths: string[]): Promise<string> {
  return withStaged(cwd, paths, async (env) => {
    await git(cwd, ["-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--amend", "--no-edit"], { env });
    return await git(cwd, ["rev-parse", "HEAD"]);
  });
}

/** Runs `work` with an index of its own, which holds HEAD and these paths as they are on disk. */
async function withStaged<T>(
  cwd: string,
  paths: string[],
  work: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  const index = await gitPath(cwd, "index");
  const env = { GIT_INDEX_FILE: `${index}.agent-harness` };
  try {
    remove(`${env.GIT_INDEX_FILE}.lock`);
    copyIndex(index, env.GIT_INDEX_FILE);
    await git(cwd, ["read-tree", "--reset", "HEAD"], { env });
    const own = new Set(paths);
    await unhide((args, input) => git(cwd, args, { env, input }), cwd, (path) => own.has(path));
    await git(cwd, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      env,
      input: joinNul(stageable(cwd, paths)),
    });
    return await work(env);
  } finally {
    remove(env.GIT_INDEX_FILE);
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
 * So it does for ignored files, except those in the folder `expendable`.
 */
export async function advanceBranch(
  cwd: string,
  branch: string,
  { from = "", to, reason, expendable }: { from?: string; to: string; reason: string; expendable?: string },
): Promise<{ ok: boolean; stderr: string }> {
  const checkout = await checkoutOf(cwd, branch);
  if (!checkout) return await tryGit(cwd, ["update-ref", "-m", reason, `refs/heads/${branch}`, to, from]);
  const mayOverwrite = expendable !== undefined &&
    (await filesInTheWay(checkout, to)).every((path) => path.startsWith(expendable));
  const ignored = mayOverwrite ? "--overwrite-ignore" : "--no-overwrite-ignore";
  return await tryGit(checkout, ["merge", "--quiet", "--ff-only", "--no-autostash", ignored, to]);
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

async function assertCanCommit(cwd: string, index: string): Promise<void> {
  if (exists(`${index}.lock`)) {
    throw new HarnessError("operational", `Cannot commit while ${index}.lock exists`, {
      hint: "If no git command is running, delete that file",
    });
  }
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
