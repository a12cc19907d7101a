// The branches on a remote: the base as it is there now, and a feature's branch with what people have pushed to it.
import { HarnessError } from "../../core/error.ts";
import { commitOf } from "../../core/progress.ts";
import { advanceBranch, currentBranch, isAncestor, tipOf } from "../../exec/git/commit.ts";
import { git } from "../../exec/git/git.ts";
import { mergeTrees } from "../../exec/git/merge.ts";
import { type Route, routeOf } from "../../exec/git/remotes.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { runCommand } from "../../exec/run_command.ts";
import type { Feature } from "../feature/feature.ts";
import { type Project, runnerOf } from "../feature/project.ts";

const TIMEOUT = 1200;
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--"];

/** Where the checkout's pull requests go, as `[host/]owner/name`. */
export async function hostedRepository({ repository: { root } }: Project): Promise<string> {
  const { repo, baseRemote } = await routeOf(root, "HEAD", await currentBranch(root) ?? "HEAD");
  if (repo) return repo;
  throw new HarnessError(
    "operational",
    `The address of the remote ${baseRemote} names no repository on GitHub`,
    {
      hint: "See: git remote -v",
    },
  );
}

/** Returns its remote-tracking branch. The user's own branch is left where it is. */
export async function fetchBase(project: Project, branch: string, signal: AbortSignal): Promise<string> {
  const { root } = project.repository;
  const { baseRemote } = await routeOf(root, "HEAD", await currentBranch(root) ?? branch);
  const refspec = `+refs/heads/${branch}:refs/remotes/${baseRemote}/${branch}`;
  await remoteGit(project, root, [...FETCH, baseRemote, refspec], signal);
  return `${baseRemote}/${branch}`;
}

export function remoteRoute(feature: Feature): Promise<Route> {
  const { opened, base } = feature.facts().progress;
  return routeOf(feature.home, feature.branch, opened.onto ?? base.ref);
}

/** The feature's commit, if its pull request lacks it. */
export function unpublished(feature: Feature): string | null {
  const { progress } = feature.facts();
  const last = feature.entries().findLast((entry) =>
    entry.type === "committed" || entry.type === "pull_request" && entry.url !== null
  );
  return last?.type === "committed" && !progress.landed ? commitOf(progress) : null;
}

/** Brings what people have pushed to the feature's branch into the local one. Says whether there was any. */
export async function takeInPushes(feature: Feature, signal: AbortSignal): Promise<boolean> {
  const { project, home, branch } = feature;
  const { closed, pullRequest } = feature.facts().progress;
  // Work that is under way is merged with theirs once it is committed.
  if (closed?.type !== "committed" || !pullRequest?.url) return false;
  await project.team?.catchUp(feature);
  const route = await remoteRoute(feature);
  const url = await git(home, ["remote", "get-url", "--push", "--", route.pushRemote]);
  const listed = await remoteGit(project, home, ["ls-remote", "--", url, `refs/heads/${branch}`], signal);
  const [theirs, ours] = [/^[\da-f]{40,}(?=\t)/m.exec(listed)?.[0], await tipOf(home, branch)];
  if (!theirs || !ours || theirs === ours) return false;
  // With nothing here that they have not seen, their branch stands, even if they have rebased it or dropped a commit.
  const wasSeen = closed.commit === ours && !unpublished(feature);
  if (!wasSeen && await isAncestor(home, theirs, ours)) return false;
  await remoteGit(project, home, [...FETCH, url, `refs/heads/${branch}`], signal);
  // They may have merged the base in, which must not pass for part of the change.
  await fetchBase(project, route.base, signal);
  const to = wasSeen || await isAncestor(home, ours, theirs) ? theirs : await merged(feature, ours, theirs);
  const { ok, stderr } = await advanceBranch(home, branch, {
    from: ours,
    to,
    reason: "take in what was pushed",
  });
  if (ok) return true;
  throw new HarnessError("operational", `Cannot bring what was pushed into ${branch}: ${stderr.trim()}`);
}

async function merged({ project, home, branch }: Feature, ours: string, theirs: string): Promise<string> {
  const base = await git(home, ["merge-base", ours, theirs]);
  const { tree, conflicts } = await mergeTrees(new Snapshots(project.repository), { base, ours, theirs }, [
    branch,
    "pushed",
  ]);
  if (conflicts.length > 0) {
    throw new HarnessError("operational", `What was pushed to ${branch} does not merge with the work here`, {
      hint: `Merge ${theirs.slice(0, 12)} into ${branch} by hand, then: agent-harness loop --pr`,
    });
  }
  const message = `Merge what was pushed to ${branch}`;
  return await git(home, ["commit-tree", "-p", ours, "-p", theirs, "-m", message, tree]);
}

/** With the user's own login, and no terminal to ask for one on. */
export async function remoteGit(
  project: Project,
  cwd: string,
  args: string[],
  signal: AbortSignal,
): Promise<string> {
  const { ending, exitCode, output } = await runCommand({
    command: ["git", ...args],
    cwd,
    env: { GIT_TERMINAL_PROMPT: "0" },
    timeout: TIMEOUT,
    runner: runnerOf(project),
    policy: { kind: "user" },
    signal,
  });
  if (ending === "exited" && exitCode === 0) return output;
  throw new HarnessError("operational", `git ${args[0]} failed: ${output}`);
}
