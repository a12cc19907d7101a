// Checks from git alone that commits are what their records say: the very trees that were checked and reviewed.
import { join } from "node:path";
import { JOURNAL_FILE } from "../../core/documents/journal.ts";
import { ledgerPaths } from "../../store/queue_file.ts";
import type { Bypass } from "../../core/bypasses.ts";
import { chainFolder } from "../../core/chain.ts";
import type { BrokenLink } from "../../core/evidence.ts";
import { oneLine } from "../../core/text.ts";
import { isAncestor } from "../../exec/git/commit.ts";
import { askGit } from "../../exec/git/git.ts";
import { type Commit, commitsIn, taskCommitsBefore } from "../../exec/git/history.ts";
import { type Change, Snapshots } from "../../exec/git/snapshots.ts";
import { remove } from "../../exec/system/files.ts";
import { changelogPath } from "../../tools/versioning/changelog_layout.ts";
import type { Project } from "../feature/project.ts";
import { readRecord, type SealedRecord } from "./record.ts";
import { type Rerun, rerun } from "./rerun.ts";

export interface CommitReport {
  commit: string;
  subject: string;
  feature: string | null;
  /** `moved` (rebased or squashed) and `merged` are sound records of another tree, which only a rerun can vouch for. */
  state: "intact" | "moved" | "merged" | "broken";
  broken: BrokenLink[];
  bypasses: Bypass[];
  rerun?: Rerun;
}

export interface Verification {
  ok: boolean;
  commits: CommitReport[];
}

export interface VerifyOptions {
  /** Runs the approved checks and the proofs again, on the last commit. */
  rerun?: boolean;
  signal?: AbortSignal;
  onProgress?(message: string): void;
}

interface Examined {
  commit: Commit;
  report: CommitReport;
  sealed?: SealedRecord["sealed"];
  /** The commits of its tasks. They and it are judged as one change. */
  steps?: Commit[];
}

/** `revision` is a commit or a range. A merge stands for all that it brought in. */
export async function verify(
  project: Project,
  revision = "HEAD",
  options: VerifyOptions = {},
): Promise<Verification> {
  const commits = await commitsIn(project.repository.root, revision);
  const dir = join(project.repository.stateDir, "scratch", crypto.randomUUID());
  const snapshots = new Snapshots(project.repository, join(dir, "objects"));
  try {
    const all: Examined[] = [];
    for (const commit of commits) all.push(...await examine(project, snapshots, commit));
    const examined = await withoutCovered(project, all);
    const tip = commits.at(-1)?.id ?? "";
    for (const { commit, report, sealed, steps } of options.rerun ? examined : []) {
      if (!sealed || report.state === "broken") continue;
      options.onProgress?.(`Running the checks of ${report.feature} again`);
      const base = report.state === "intact"
        ? sealed.facts.progress.base.commit
        : (steps?.[0] ?? commit).parents[0] ?? "";
      report.rerun = await rerun(project, sealed.facts, {
        snapshots,
        dir,
        tip,
        base,
        signal: options.signal,
      });
    }
    const reports = examined.map(({ report }) => report);
    const reruns = reports.flatMap(({ rerun }) => rerun ?? []);
    const vouched = reruns.length > 0 || reports.every(({ state }) => state === "intact");
    const sound = reports.every(({ state }) => state !== "broken") && reruns.every(({ passed }) => passed);
    return { ok: sound && vouched && examined.some(({ sealed }) => sealed), commits: reports };
  } finally {
    remove(dir);
  }
}

async function examine(project: Project, snapshots: Snapshots, commit: Commit): Promise<Examined[]> {
  const { id, subject, parents } = commit;
  const blank = { commit: id, subject, feature: null, broken: [], bypasses: [] };
  if (parents.length > 1) {
    const alike = await Promise.all(
      parents.map(async (other) => (await snapshots.changes(other, id)).length === 0),
    );
    if (alike.includes(true)) return [];
    const edited = oneLine((await editsInMerge(snapshots, commit)).join(", "), 300);
    const broken: BrokenLink[] = edited
      ? [{ link: "tree", detail: `The merge makes changes of its own to: ${edited}` }]
      : [];
    return [{ commit, report: { ...blank, broken, state: edited ? "broken" : "merged" } }];
  }
  const changesSince = async (from?: string): Promise<Change[]> =>
    from ? await snapshots.changes(from, id) : [];
  const recorded = (await changesSince(parents[0])).filter(({ added }) => added).map(({ path }) =>
    path.split("/")
  )
    .flatMap(([top, feature = "", file]) => top === "specs" && file === JOURNAL_FILE ? [feature] : []);
  const features = [...new Set([...recorded, ...commit.features.slice(0, recorded.length > 0 ? 0 : 1)])];
  const isStep = commit.task !== undefined && recorded.length === 0;
  if (features.length === 0 || isStep) {
    const detail = isStep
      ? `This commit is task ${commit.task} alone. The record is in its feature's last commit: include that`
      : "No feature's record is in this commit, so nothing shows that it was checked or reviewed";
    return [{ commit, report: { ...blank, state: "broken", broken: [{ link: "record", detail }] } }];
  }

  const records = await Promise.all(features.map((feature) => readRecord(project, snapshots, id, feature)));
  const own = [...features.map(chainFolder), ...ledgerPaths(project.config)];
  const steps = await taskCommitsBefore(project.repository.root, commit, features);
  const [parent] = (steps[0] ?? commit).parents;
  const code = (await changesSince(parent)).filter(({ path }) =>
    !own.some((entry) => entry.endsWith("/") ? path.startsWith(entry) : path === entry)
  );
  return await Promise.all(records.map(async ({ broken, bypasses, sealed }, index) => {
    const feature = features[index] ?? "";
    const tree = await snapshots.treeWithout(id, [chainFolder(feature), ...ledgerPaths(project.config)]);
    const intact = tree === sealed?.seal.changeset;
    if (sealed && !intact) {
      const moved = parent !== undefined &&
        (parent !== sealed.facts.progress.base.commit || features.length > 1);
      const unreviewed = oneLine(unreviewedIn(code, records).join(", "), 300);
      const detail = unreviewed
        ? `Not as reviewed: ${unreviewed}`
        : "The commit's tree is not the one that was reviewed";
      if (unreviewed || !moved) broken.push({ link: "tree", detail });
    }
    const state = broken.length > 0 ? "broken" : intact ? "intact" : "moved";
    return { commit, sealed, steps, report: { ...blank, feature, state, broken, bypasses } } as const;
  }));
}

/** Where a merge is not what merging gives: in a file that at most one side changed. `land` dates the changelog anew. */
async function editsInMerge(snapshots: Snapshots, { id, parents }: Commit): Promise<string[]> {
  const base = await askGit(snapshots.repository.root, ["merge-base", "--octopus", ...parents]);
  if (!base) return [];
  const [merged = [], ...sides] = await Promise.all(
    [id, ...parents].map((each) => snapshots.changes(base, each)),
  );
  const results = new Map(merged.map(({ path, object }) => [path, object]));
  const offered = Map.groupBy(sides.flat(), ({ path }) => path);
  return [...new Set([...results.keys(), ...offered.keys()])].filter((path) => {
    const [only, other] = offered.get(path) ?? [];
    return !other && results.get(path) !== only?.object && !(only && changelogPath([path]));
  });
}

/** Changes that no rebase explains: to a file that was never reviewed, or to one that had nothing to merge with. */
function unreviewedIn(changes: Change[], records: SealedRecord[]): string[] {
  return changes.filter(({ path, previous, object }) => {
    const [only, ...others] = records.flatMap(({ sealed }) =>
      sealed?.seal.changes.filter((c) => c.path === path) ?? []
    );
    return !only || (others.length === 0 && only.from === previous && only.to !== object);
  }).map(({ path }) => path);
}

/** A commit between an intact one and its base is a step on the way to the reviewed tree, and needs no record. */
async function withoutCovered({ repository: { root } }: Project, all: Examined[]): Promise<Examined[]> {
  const kept: Examined[] = [];
  const steps = new Set(all.flatMap(({ steps = [] }) => steps.map(({ id }) => id)));
  for (const each of all.filter(({ commit, sealed }) => sealed || !steps.has(commit.id))) {
    let covered = false;
    for (const { commit, report, sealed } of each.sealed ? [] : all) {
      if (covered || !sealed || report.state !== "intact") continue;
      covered = await isAncestor(root, each.commit.id, commit.id) &&
        !await isAncestor(root, each.commit.id, sealed.facts.progress.base.commit);
    }
    if (!covered) kept.push(each);
  }
  return kept;
}
