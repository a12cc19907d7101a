// Readies a feature for the front that has just taken its lease.
import { predecessorGone } from "../core/asks/hold_ups.ts";
import { branchOf, INTEGRATION } from "../core/chain.ts";
import type { Event } from "../core/events.ts";
import { lastCommitOf } from "../core/task_commits.ts";
import { pin } from "../exec/git/commit.ts";
import { exclude } from "../exec/git/exclude.ts";
import { readFeature } from "./catalog.ts";
import { followChosenBranch } from "./delivery/chosen_branch.ts";
import { reconcileTaskCommits } from "./delivery/task_commit.ts";
import { basedOn, resolveBase } from "./feature/base.ts";
import type { Feature } from "./feature/feature.ts";
import { park } from "./park.ts";
import { awaitedFeature } from "./feature/summary.ts";

/** False if the feature has to wait for another. Calls that an earlier run left open are closed. */
export async function takeOver(feature: Feature): Promise<boolean> {
  await feature.refresh();
  if (!await startAfterPredecessor(feature)) return false;
  await feature.project.team?.takeOver(feature);
  await followChosenBranch(feature);
  await reconcileTaskCommits(feature);
  const { progress } = await feature.update(({ progress }) =>
    [...progress.calls.values()].filter(({ ended }) => !ended)
      .map(({ started, usage }): Event => ({
        type: "call_ended",
        call: started.call,
        outcome: "lost",
        usage,
      }))
  );
  if (progress.closed) return true;
  exclude(feature.project.repository, feature.ownPaths);
  // What an earlier release began is neither pinned nor checked in a clean room.
  if (!progress.lastGreen || progress.lastGreen.room) return true;
  await pin(feature.home, feature.id, lastCommitOf(progress).commit);
  if (progress.lastGreen.task === INTEGRATION) {
    await feature.record({ type: "rewritten", tree: progress.accepted, by: "upgrade", files: [] });
  }
  return true;
}

async function startAfterPredecessor(feature: Feature): Promise<boolean> {
  const facts = feature.facts();
  const other = awaitedFeature(facts);
  if (!other) return true;
  const predecessor = await readFeature(feature.project, other);
  const { closed } = predecessor.facts().progress;
  if (!closed) return false;
  await feature.project.team?.receive(predecessor);
  if (closed.type !== "committed") {
    await park(feature, predecessorGone(facts, other));
    return true;
  }
  // One that was committed elsewhere is known here only because the base branch has it.
  const base = await resolveBase(feature.project, closed.commit ?? facts.progress.base.commit);
  const ref = branchOf(other, facts.progress.opened.after_branch);
  await feature.record(await basedOn(feature, { ...base, ref }, facts.progress.base.red));
  return true;
}
