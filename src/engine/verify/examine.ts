// What one commit is, by git alone: a feature, a merge, a release, an undoing, or a person's own.
import type { Bypass } from "../../core/bypasses.ts";
import { chainFolder, featureRecordedAt, recordPath } from "../../core/chain.ts";
import type { BrokenLink } from "../../core/evidence.ts";
import { covers } from "../../core/footprint.ts";
import { type Graded, gradesOf } from "../../core/grades.ts";
import { oneLine } from "../../core/text.ts";
import { askGit } from "../../exec/git/git.ts";
import type { Commit } from "../../exec/git/history.ts";
import { mergeTrees } from "../../exec/git/merge.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { ledgerPaths, USUAL_LEDGERS } from "../../store/queue_file.ts";
import { changelogPath } from "../../tools/versioning/changelog_layout.ts";
import { ownPathsOf } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { readRecord, type Sealed } from "../feature/record.ts";
import { originOf, standsOnItsBase } from "./origin.ts";
import type { Rerun } from "./rerun.ts";
import {
  beyondRelease,
  changeBetween,
  compareChange,
  type Comparison,
  releaseBetween,
} from "./same_change.ts";

export interface CommitReport {
  commit: string;
  subject: string;
  feature: string | null;
  /** `moved` is rebased or squashed. */
  state: "intact" | "moved" | "merged" | "released" | "undone" | "unrecorded" | "broken";
  /** Set if git cannot show that it is the reviewed change, so that only a rerun can vouch for it. */
  needs_rerun: boolean;
  criteria: Graded[];
  /** The key that signed the record, and whose it is if the project lists its signers. */
  key: string | null;
  signer: string | null;
  broken: BrokenLink[];
  bypasses: Bypass[];
  rerun?: Rerun;
}

export interface Examined {
  commit: Commit;
  report: CommitReport;
  sealed?: Sealed;
  /** The feature's earlier commits. They and it are judged as one change. */
  steps?: Commit[];
}

const TOO_SHALLOW = "this clone lacks the commit before it: git fetch --deepen=1";

/** `start` is the commit before the range that this one is in. */
export async function examine(
  project: Project,
  snapshots: Snapshots,
  commit: Commit,
  start?: string,
): Promise<Examined[]> {
  const features = await recordedIn(snapshots, commit);
  if (features.length > 0) return await examineFeatures(project, snapshots, commit, features, start);
  const [parent, merged] = commit.parents;
  if (merged) return await examineMerge(snapshots, commit);
  if (parent && commit.undoes) {
    return [await examineUndoing(project, snapshots, commit, parent, commit.undoes)];
  }
  if (parent && commit.isRelease) {
    const comparison = { differing: await beyondRelease(snapshots, parent, commit.id), unknown: [] };
    return [{ commit, report: reportOf(commit, "released", comparison, "A release that also changes") }];
  }
  if (commit.features[0] && !commit.task) {
    return await examineFeatures(project, snapshots, commit, [commit.features[0]], start);
  }
  const detail = commit.task
    ? `This commit is task ${commit.task} alone. The record is in its feature's last commit: include that`
    : !parent && await askGit(project.repository.root, ["rev-parse", "--is-shallow-repository"]) === "true"
    ? `Nothing shows what this commit changes, since ${TOO_SHALLOW}`
    : "No feature's record is in this commit, so nothing shows that it was checked or reviewed";
  return [{ commit, report: { ...reportOf(commit, "broken"), broken: [{ link: "record", detail }] } }];
}

/** The features whose record this commit brings, and no parent has. */
async function recordedIn(snapshots: Snapshots, { id, parents }: Commit): Promise<string[]> {
  const [first = [], ...others] = await Promise.all(
    parents.map(async (parent) =>
      (await snapshots.changes(parent, id)).flatMap(({ path, mode, added }) => {
        const feature = featureRecordedAt(path);
        return feature && mode !== "000000" && (added || path === recordPath(feature)) ? [feature] : [];
      })
    ),
  );
  return [...new Set(first)].filter((feature) => others.every((other) => other.includes(feature)));
}

async function examineFeatures(
  project: Project,
  snapshots: Snapshots,
  commit: Commit,
  features: string[],
  start?: string,
): Promise<Examined[]> {
  const records = await Promise.all(
    features.map((feature) => readRecord(project, snapshots, commit.id, feature)),
  );
  const seals = records.flatMap(({ sealed }) => sealed ?? []);
  const origin = await originOf(snapshots, commit, features, seals, start);
  const { steps, parent } = origin;
  const ownOf = (feature: string): string[] => ownPathsOf(project, feature);

  return await Promise.all(records.map(async ({ broken, sealed }, index): Promise<Examined> => {
    const feature = features[index] ?? "";
    const intact = await snapshots.treeWithout(commit.id, ownOf(feature)) === sealed?.seal.changeset;
    const isMoved = sealed && parent && (parent !== sealed.facts.progress.base.commit || features.length > 1);
    const isPlain = sealed && intact && await standsOnItsBase(snapshots, commit, origin, sealed, start);
    const comparison = sealed && parent && !isPlain
      ? await compareChange(
        snapshots,
        { from: parent, to: commit.id },
        seals.flatMap(({ seal }) => seal.changes),
        {
          leftOut: features.flatMap(ownOf),
          mayRelease: seals.some(({ facts }) => facts.progress.version?.version),
        },
      )
      : undefined;
    const report = reportOf(commit, intact ? "intact" : "moved", comparison, "Not as reviewed");
    report.broken.unshift(...broken);
    if (sealed && !intact && !isMoved && !comparison?.differing.length) {
      const detail = parent
        ? "The commit's tree is not the one that was reviewed"
        : `The tree is not the one that was reviewed, and ${TOO_SHALLOW}`;
      report.broken.push({ link: "tree", detail });
    }
    // No changeset holds the feature's folder, nor what the config calls a ledger, and the commit may bring that config.
    const unsealed = [
      ...sealed?.keys && Object.keys(sealed.seal.files).length === 0 ? [chainFolder(feature)] : [],
      ...ledgerPaths(project.config),
    ];
    for (const { path } of sealed && parent ? await snapshots.changes(parent, commit.id) : []) {
      if (!covers(unsealed, path) || USUAL_LEDGERS.includes(path)) continue;
      report.broken.push({ link: "chain", detail: `${path} is not in the record` });
    }
    return {
      commit,
      sealed,
      steps,
      report: {
        ...report,
        feature,
        state: report.broken.length > 0 ? "broken" : report.state,
        criteria: sealed && report.broken.length === 0 ? gradesOf(sealed.facts) : [],
        key: sealed?.keys?.[0] ?? null,
        bypasses: sealed?.bypasses ?? [],
      },
    };
  }));
}

/** A merge has to be git's own, or make the change of the side that it brings in. A conflict that was resolved by hand needs a rerun. */
async function examineMerge(snapshots: Snapshots, commit: Commit): Promise<Examined[]> {
  const { id, parents: [ours = "", ...others] } = commit;
  const base = await askGit(snapshots.repository.root, ["merge-base", "--octopus", ...commit.parents]);
  if (!base) return [{ commit, report: { ...reportOf(commit, "merged"), needs_rerun: true } }];
  const [own = "", baseTree = "", oursTree = "", ...sides] =
    (await snapshots.git(["rev-parse", ...[id, base, ...commit.parents].map((each) => `${each}^{tree}`)]))
      .split("\n");
  let tree = oursTree;
  const conflicts: string[] = [];
  for (const theirs of sides) {
    const merged = await mergeTrees(snapshots, { base: baseTree, ours: tree, theirs }, ["ours", "theirs"]);
    tree = merged.tree;
    conflicts.push(...merged.conflicts);
  }
  const unlikeGits = [...conflicts, ...(await snapshots.changes(tree, own)).map(({ path }) => path)];
  if (unlikeGits.length === 0) {
    return [oursTree, ...sides].includes(own) ? [] : [{ commit, report: reportOf(commit, "merged") }];
  }

  const expected = (await Promise.all(others.map((other) => changeBetween(snapshots, base, other)))).flat();
  const mayRelease = await releaseBetween(snapshots, base, others[0] ?? base) !== undefined ||
    expected.some(({ path }) => changelogPath([path]));
  const { differing, unknown } = await compareChange(snapshots, { from: ours, to: id }, expected, {
    mayRelease,
  });
  const open = [...differing, ...unknown].filter((path) => unlikeGits.includes(path));
  const comparison = {
    differing: open.filter((path) => !conflicts.includes(path)),
    unknown: open.filter((path) => conflicts.includes(path)),
  };
  return [{
    commit,
    report: reportOf(commit, "merged", comparison, "The merge makes changes of its own to"),
  }];
}

async function examineUndoing(
  project: Project,
  snapshots: Snapshots,
  commit: Commit,
  parent: string,
  feature: string,
): Promise<Examined> {
  const { broken, sealed } = await readRecord(project, snapshots, parent, feature);
  const changes = sealed?.seal.changes ?? [];
  const isBumped = !!sealed?.facts.progress.version?.version;
  const own = [chainFolder(feature), recordPath(feature)];
  const comparison = await compareChange(snapshots, { from: parent, to: commit.id }, changes, {
    leftOut: own,
    mayRelease: isBumped,
    reversed: true,
  });
  // The folder goes back to how it was before the feature, which a clone that lacks the base cannot tell from empty.
  const earlier = sealed && await snapshots.files(sealed.facts.progress.base.commit, own).catch(() => []);
  for (const { path, mode, object } of await snapshots.changes(parent, commit.id)) {
    const isAsBefore = mode === "000000" ||
      earlier?.some((file) => file.path === path && file.object === object);
    if (covers(own, path) && !isAsBefore) comparison.differing.push(path);
  }
  const report = reportOf(commit, "undone", comparison, `It does not only take back ${feature}, in`);
  return { commit, report: { ...report, feature, ...broken.length > 0 && { state: "broken", broken } } };
}

function reportOf(
  { id, subject }: Commit,
  state: CommitReport["state"],
  { differing, unknown }: Comparison = { differing: [], unknown: [] },
  complaint = "",
): CommitReport {
  return {
    commit: id,
    subject,
    feature: null,
    state: differing.length > 0 ? "broken" : state,
    needs_rerun: unknown.length > 0,
    criteria: [],
    key: null,
    signer: null,
    broken: differing.length > 0
      ? [{ link: "tree", detail: `${complaint}: ${oneLine(differing.join(", "), 300)}` }]
      : [],
    bypasses: [],
  };
}
