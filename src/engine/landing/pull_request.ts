// Pushes a committed feature, never by force, and keeps its pull request's body at the latest outcome.
import { join } from "node:path";
import { HarnessError, messageOf } from "../../core/error.ts";
import { git } from "../../exec/git/git.ts";
import { assertGh, openPullRequest } from "../../exec/git/github.ts";
import { routeOf } from "../../exec/git/remotes.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { outcomeOf, renderOutcome } from "../../views/outcome.ts";
import { committable } from "../feature/committable.ts";
import type { Feature } from "../feature/feature.ts";
import { awaitLease } from "../feature/lease.ts";
import type { Project } from "../feature/project.ts";
import { mend } from "./reopen.ts";
import { remoteGit, remoteRoute, takeInPushes, unpublished } from "./remote.ts";

/** GitHub refuses a body of more than 65,536 characters. */
const MAX_BODY = 60_000;

/** So that a night's work does not end at a missing tool. */
export async function assertCanOpenPullRequests({ repository: { root } }: Project): Promise<void> {
  assertGh();
  await routeOf(root, "HEAD", "HEAD");
}

/** Does nothing unless the feature has a commit that its pull request lacks. Says whether it had. */
export async function publish(feature: Feature, signal: AbortSignal): Promise<boolean> {
  if (!unpublished(feature)) return false;
  using _held = await awaitLock(join(feature.dir, "publish.lock"));
  const { team } = feature.project;
  const turn = `_publish/${feature.id}`;
  await using _turn = team && await awaitLease(feature.project, turn, signal);
  const commit = unpublished(await feature.refresh());
  if (!commit) return true;
  await team?.catchUp(feature);
  const { id, home, project, branch } = feature;
  const { pullRequest, base, opened } = feature.facts().progress;
  if (!pullRequest) await feature.record({ type: "pull_request", url: null });
  const target = opened.onto ?? base.ref;
  if (target === base.commit || target === branch) {
    throw new HarnessError(
      "operational",
      `Feature ${id} started from no branch, so a pull request has no target`,
      {
        hint: `Open it by hand: gh pr create --head ${branch} --base <branch>`,
      },
    );
  }
  const { pushRemote, ...destination } = await remoteRoute(feature);
  const ref = `refs/heads/${branch}`;
  await team?.store.assertHeld(turn);
  try {
    await remoteGit(project, home, ["push", "--set-upstream", "--", pushRemote, `${ref}:${ref}`], signal);
  } catch (error) {
    // The grades have to be of what is pushed, so the evidence is made again first.
    if (await takeInPushes(feature, signal)) {
      await mend(feature);
      return true;
    }
    throw new HarnessError("operational", `The commit is safe on ${branch}, but ${messageOf(error)}`, {
      hint: "Mend that, then: agent-harness loop --pr",
    });
  }
  const { facts, entries } = await committable(feature);
  const page = renderOutcome(outcomeOf(facts, entries));
  await team?.store.assertHeld(turn);
  const url = await openPullRequest(home, {
    head: branch,
    ...destination,
    title: await git(home, ["log", "-1", "--no-show-signature", "--format=%s", commit]),
    body: [
      page.replace(/^# .*\n+/, "").slice(0, MAX_BODY),
      `To check this evidence: \`agent-harness verify ${commit.slice(0, 12)}\``,
      ...opened.issue ? [`Closes #${opened.issue}`] : [],
    ].join("\n\n"),
  }, signal);
  await team?.store.assertHeld(turn);
  await feature.record({ type: "pull_request", url });
  return true;
}
