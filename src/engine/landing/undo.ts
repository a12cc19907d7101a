// Takes a landed feature back, with a commit of its own. What landed after it stays.
import { undoMessage } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { log } from "../../exec/git/history.ts";
import { takeFeature } from "../catalog.ts";
import { awaitLease } from "../feature/lease.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { Branch, LANDING_LEASE } from "./branch.ts";
import type { LandOptions } from "./land.ts";
import { isOn, routeFor, withOwnChange } from "./route.ts";

export async function undoLanding(
  project: Project,
  id: string,
  { onto: wanted, signal, onProgress }: Pick<LandOptions, "onto" | "signal" | "onProgress">,
): Promise<{ feature: string; onto: string; commit: string }> {
  await using _turn = await awaitLease(project, LANDING_LEASE, signal);
  const route = await routeFor(await takeFeature(project, id), wanted);
  const { feature, onto } = route;
  using branch = new Branch(project, onto, signal);
  const tip = await branch.tip();
  const refuse = (
    message: string,
    hint = `Ask for the change instead: agent-harness revise ${id} "<what to take out>"`,
  ): never => {
    throw new HarnessError("refusal", message, { hint });
  };
  const undone = async (commit: string): ReturnType<typeof undoLanding> => {
    await feature.record({ type: "undone", by: currentUser(project), onto, commit });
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
  const { tree, conflicts } = await withOwnChange(branch.store, route, tip, { reversed: true });
  if (conflicts.length > 0) {
    refuse([`Later commits have changed the lines of ${id}. Nothing was changed`, ...conflicts].join("\n  "));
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
