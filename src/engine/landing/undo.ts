// Takes a landed feature back, with a commit of its own. What landed after it stays.
import { chainFolder, recordPath } from "../../core/chain.ts";
import { undoMessage } from "../../core/commit_message.ts";
import { JOURNAL_FILE } from "../../core/documents/journal.ts";
import { HarnessError } from "../../core/error.ts";
import { git } from "../../exec/git/git.ts";
import { currentBranch, tipOf } from "../../exec/git/commit.ts";
import { type Commit, log, stepsBefore } from "../../exec/git/history.ts";
import { takeFeature } from "../catalog.ts";
import type { Feature } from "../feature/feature.ts";
import { awaitLandingTurn } from "../feature/lease.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { compareChange } from "../verify/same_change.ts";
import { readRecord } from "../feature/record.ts";
import { Branch } from "./branch.ts";
import type { LandOptions } from "./land.ts";
import { isOn, type Route, routeFor, withOwnChange } from "./route.ts";

export async function undoLanding(
  project: Project,
  id: string,
  { onto: wanted, signal, onProgress }: Pick<LandOptions, "onto" | "signal" | "onProgress">,
): Promise<{ feature: string; onto: string; commit: string }> {
  await using turn = await awaitLandingTurn(project, signal);
  project = turn.project;
  const feature = await takeFeature(project, id, { orLanded: true });
  const route = feature.exists
    ? { ...await routeFor(feature, wanted), start: undefined }
    : await landedElsewhere(feature, wanted);
  const { onto, start } = route;
  using branch = new Branch(project, onto, signal);
  const tip = await branch.tip();
  const refuse = (
    message: string,
    hint = `Ask for the change instead: agent-harness revise ${id} "<what to take out>"`,
  ): never => {
    throw new HarnessError("refusal", message, { hint });
  };
  const undone = async (commit: string): ReturnType<typeof undoLanding> => {
    if (feature.exists) await feature.record({ type: "undone", by: currentUser(project), onto, commit });
    return { feature: id, onto, commit };
  };
  if (!await isOn(route, tip)) {
    // A kill may have come between the branch's move and its record.
    const { landed } = feature.facts().progress;
    const since = landed?.commit ? await log(feature.home, [`${landed.commit}..${tip}`]) : [];
    const made = since.find(({ undoes }) => undoes === id);
    return made
      ? await undone(made.id)
      : refuse(`${id} is not on ${onto}`, `See: agent-harness status ${id}`);
  }
  const { tree, conflicts } = await withOwnChange(branch.store, route, tip, { reversed: true, start });
  if (conflicts.length > 0) {
    refuse([`Later commits have changed the lines of ${id}. Nothing was changed`, ...conflicts].join("\n  "));
  }

  if (start && !await takesBackOnly(branch, feature, { from: tip, to: tree })) {
    refuse(`This clone cannot tell ${id} from the rest of commit ${route.commit.slice(0, 12)}`);
  }

  onProgress?.(`Running the checks on ${onto} without ${id}`);
  const { failure } = await branch.check(tree, tip, [feature], { proofs: false });
  // A feature that made its checks pass is taken back though they then fail.
  if (failure && feature.facts().progress.baseline?.passed) {
    refuse(`Without ${id}, ${onto} fails its checks. Nothing was changed\n${failure}`);
  }
  const [{ subject = id } = {}] = await log(feature.home, ["-1", route.commit]);
  const commit = await branch.commit(feature, { tree, parents: [tip], message: undoMessage(id, subject) });
  await branch.advance(tip, commit, `agent-harness land --undo ${id}`);
  return await undone(commit);
}

/** A feature that this clone knows by its record alone: the commit that brought that, and the one before the feature. */
async function landedElsewhere(feature: Feature, wanted?: string): Promise<Route & { start: string }> {
  const { id, home } = feature;
  const onto = wanted ?? await currentBranch(home) ?? "";
  const tip = await tipOf(home, onto);
  const paths = [recordPath(id), chainFolder(id) + JOURNAL_FILE];
  const commit = tip && await git(home, ["rev-list", "-1", "--first-parent", tip, "--", ...paths]);
  const [last] = commit ? await log(home, ["-1", commit]) : [];
  const isOwn = ({ features }: Commit): Promise<boolean> => Promise.resolve(features.includes(id));
  const [first = last] = last?.parents.length === 1 ? await stepsBefore(home, last, isOwn) : [];
  const start = first?.parents[0];
  if (commit && start) return { feature, commit, onto, start };
  throw new HarnessError("refusal", `This clone has no commit that brought ${id} to "${onto}"`, {
    hint: `Fetch the whole history, or name the branch: agent-harness land --undo ${id} --onto <branch>`,
  });
}

/** Such a commit may hold other work too, or a bump that has to stay. */
async function takesBackOnly(
  { store }: Branch,
  feature: Feature,
  range: { from: string; to: string },
): Promise<boolean> {
  const { sealed, broken } = await readRecord(feature.project, store, range.from, feature.id);
  if (!sealed || broken.length > 0 || sealed.facts.progress.version?.version) return false;
  const leeway = { leftOut: feature.ownPaths, reversed: true };
  return (await compareChange(store, range, sealed.seal.changes, leeway)).differing.length === 0;
}
