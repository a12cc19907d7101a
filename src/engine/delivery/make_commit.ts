// Makes a commit of a tree in the user's repository, under their name and with their signature.
import { join } from "node:path";
import { runCommand } from "../../exec/run_command.ts";
import { HarnessError } from "../../core/error.ts";
import { assertIdentity } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { runnerOf } from "../feature/project.ts";
import type { Owner } from "../workspaces/workspace.ts";
import type { Draft } from "./commit_hooks.ts";

/** Time enough to type a passphrase or touch a key, if somebody is there. */
const SIGNING_TIMEOUT = 45;

export async function makeCommit(
  { project, home, snapshots }: Owner,
  { tree, parents, message }: Draft,
  signal: AbortSignal,
): Promise<string> {
  const [signs] = await Promise.all([
    askGit(home, ["config", "--type=bool", "commit.gpgSign"]),
    assertIdentity(home),
    snapshots.copyTo(join(project.repository.commonDir, "objects"), tree, parents[0]),
  ]);
  const args = ["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), tree];
  if (signs !== "true") return await git(home, args, { input: message });

  const { ending, exitCode, output } = await runCommand({
    command: ["git", ...args, "--gpg-sign"],
    cwd: home,
    runner: runnerOf(project),
    policy: { kind: "user" },
    stdin: message,
    timeout: SIGNING_TIMEOUT,
    signal,
  });
  signal.throwIfAborted();
  const commit = ending === "exited" && exitCode === 0 && output.match(/^[\da-f]{40,}$/m)?.[0];
  if (commit) return commit;
  const cause = ending === "timeout" ? `the signer gave no answer in ${SIGNING_TIMEOUT} s` : output;
  throw new HarnessError("operational", `Cannot sign the commit: ${cause}`, {
    hint: "The work is kept. Unlock your signing key, then run the command again",
  });
}

export async function recentSubjects(cwd: string, commit: string): Promise<string[]> {
  return (await git(cwd, ["log", "-20", "--no-merges", "--no-show-signature", "--format=%s", commit, "--"]))
    .split("\n");
}
