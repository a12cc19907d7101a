// Pushes a committed feature and opens its pull request, with the outcome page as the body.
import { HarnessError } from "../../core/error.ts";
import { git } from "../../exec/git/git.ts";
import { assertGh, openPullRequest } from "../../exec/git/github.ts";
import { routeOf } from "../../exec/git/remotes.ts";
import { runCommand } from "../../exec/run_command.ts";
import { outcomeOf, renderOutcome } from "../../views/outcome.ts";
import { committable } from "../feature/committable.ts";
import type { Feature } from "../feature/feature.ts";
import { type Project, runnerOf } from "../feature/project.ts";

const PUSH_TIMEOUT = 1200;
/** GitHub refuses a body of more than 65,536 characters. */
const MAX_BODY = 60_000;

/** So that a night's work does not end at a missing tool. */
export async function assertCanOpenPullRequests({ repository: { root } }: Project): Promise<void> {
  assertGh();
  await routeOf(root, "HEAD", "HEAD");
}

/** Does nothing unless the feature is committed and a pull request is wanted and not yet open. */
export async function openWantedPullRequest(feature: Feature, signal: AbortSignal): Promise<void> {
  const { id, home, project, branch } = feature;
  const { closed, pullRequest, base, opened } = feature.facts().progress;
  if (closed?.type !== "committed" || !closed.commit || pullRequest?.url !== null) return;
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
  const { pushRemote, ...destination } = await routeOf(home, branch, target);
  const ref = `refs/heads/${branch}`;
  const { ending, exitCode, output } = await runCommand({
    command: ["git", "push", "--set-upstream", "--", pushRemote, `${ref}:${ref}`],
    cwd: home,
    env: { GIT_TERMINAL_PROMPT: "0" },
    timeout: PUSH_TIMEOUT,
    runner: runnerOf(project),
    policy: { kind: "user" },
    signal,
  });
  if (ending !== "exited" || exitCode !== 0) {
    throw new HarnessError(
      "operational",
      `The commit is safe on ${branch}, but git push failed: ${output}`,
      {
        hint: "Mend that, then: agent-harness loop --pr",
      },
    );
  }
  const { facts, entries } = await committable(feature);
  const page = renderOutcome(outcomeOf(facts, entries));
  const url = await openPullRequest(home, {
    head: branch,
    ...destination,
    title: await git(home, ["log", "-1", "--no-show-signature", "--format=%s", closed.commit]),
    body: [
      page.replace(/^# .*\n+/, "").slice(0, MAX_BODY),
      `To check this evidence: \`agent-harness verify ${closed.commit.slice(0, 12)}\``,
      ...opened.issue ? [`Closes #${opened.issue}`] : [],
    ].join("\n\n"),
  });
  await feature.record({ type: "pull_request", url });
}
