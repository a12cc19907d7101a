// A committed feature, and the branch that it is bound for.
import { chainFolder, recordPath } from "../../core/chain.ts";
import { JOURNAL_FILE } from "../../core/documents/journal.ts";
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { hint, RUN } from "../../core/hint.ts";
import { commitOf } from "../../core/progress.ts";
import { isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit } from "../../exec/git/git.ts";
import { type Merged, mergeTrees } from "../../exec/git/merge.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { readFacts } from "../catalog.ts";
import { withoutBump } from "../delivery/version.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";

export interface Route {
  feature: Feature;
  commit: string;
  onto: string;
}

/** `wanted` is by default the branch that the feature started from. */
export async function routeFor(feature: Feature, wanted?: string): Promise<Route> {
  const { id, home, project } = feature;
  const commit = commitOf(feature.facts().progress);
  if (!commit) {
    throw new HarnessError("refusal", `Feature ${id} has no commit to land`, {
      hint: hint`See: ${RUN.status(id)}`,
    });
  }
  const onto = wanted ?? await destinationOf(project, feature.facts());
  if (onto === feature.branch) {
    throw new HarnessError("usage", `${onto} is the feature's own branch`, {
      hint: `Name another: agent-harness land ${id} --onto <branch>`,
    });
  }
  await project.team?.branches.follow(onto);
  if (!await tipOf(home, onto)) {
    throw new HarnessError("usage", `Cannot land on "${onto}", which is not a local branch`, {
      hint: `Name one: agent-harness land ${id} --onto <branch>`,
    });
  }
  return { feature, commit, onto };
}

/** The branch that a feature is bound for: where it started, or where the first of its predecessors did. */
export async function destinationOf(
  project: Project,
  { progress: { opened, base, landed, reopened } }: Facts,
): Promise<string> {
  if (landed) return landed.onto;
  if (!opened.after || reopened?.onto) return reopened?.onto ?? opened.onto ?? base.ref;
  return await destinationOf(project, await readFacts(project, opened.after));
}

/** The object of a feature's record in a commit or tree. */
export async function recordAt(root: string, id: string, revision: string): Promise<string | undefined> {
  const objectAt = (path: string): Promise<string | undefined> =>
    askGit(root, ["rev-parse", "--verify", "--quiet", `${revision}:${path}`]);
  return await objectAt(recordPath(id)) ?? await objectAt(chainFolder(id) + JOURNAL_FILE);
}

/** Whether a feature's commit has reached `tip`, if only squashed or rebased, and has not been taken back. */
export async function isOn({ feature, commit }: Omit<Route, "onto">, tip: string): Promise<boolean> {
  const { home, id } = feature;
  const [own, there] = await Promise.all([recordAt(home, id, commit), recordAt(home, id, tip)]);
  return own ? own === there : !feature.facts().progress.undone && await isAncestor(home, commit, tip);
}

/**
 * The tree `onto` with the feature's own change, or with that change taken back. Nothing of its base comes with it,
 * nor its bump, over which any two features would clash.
 */
export async function withOwnChange(
  store: Snapshots,
  { feature, commit, onto: branch }: Route,
  onto: string,
  { reversed = false, start = feature.facts().progress.base.commit }: { reversed?: boolean; start?: string } =
    {},
): Promise<Merged & { wasBumped: boolean }> {
  const [before = "", own = "", ours = ""] =
    (await store.git(["rev-parse", ...[start, commit, onto].map((each) => `${each}^{tree}`)])).split("\n");
  const after = await withoutBump(feature.facts(), store, own);
  const trees = reversed ? { base: after, ours, theirs: before } : { base: before, ours, theirs: after };
  return { ...await mergeTrees(store, trees, [branch, feature.id]), wasBumped: after !== own };
}
