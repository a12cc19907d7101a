// Checks from git alone that commits are what their records say: the very changes that were checked and reviewed.
import { join } from "node:path";
import type { BrokenLink } from "../../core/evidence.ts";
import { describeGrade, type Grade, meets } from "../../core/grades.ts";
import { isAncestor } from "../../exec/git/commit.ts";
import { askGit } from "../../exec/git/git.ts";
import { commitsIn } from "../../exec/git/history.ts";
import { scratchFolder } from "../../exec/git/scratch.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { signerOf, SIGNERS_FILE } from "../../tools/attestation/signers.ts";
import type { Project } from "../feature/project.ts";
import { type CommitReport, examine, type Examined } from "./examine.ts";
import { rerun } from "./rerun.ts";

export interface Verification {
  ok: boolean;
  commits: CommitReport[];
}

export interface VerifyOptions {
  /** Runs the approved checks and the proofs again, on the last commit. */
  rerun?: boolean;
  /** The least grade that each criterion must have. */
  require?: Grade;
  /** Lists the commits that people made by hand, and passes them. */
  allowUnrecorded?: boolean;
  signal?: AbortSignal;
  onProgress?(message: string): void;
}

const TRUNKS = [
  "refs/remotes/origin/HEAD",
  "refs/remotes/origin/main",
  "refs/heads/main",
  "refs/heads/master",
];

/** `revision` is a commit or a range. A merge stands for all that it brought in. */
export async function verify(
  project: Project,
  revision = "HEAD",
  options: VerifyOptions = {},
): Promise<Verification> {
  const { root } = project.repository;
  const { commits, start } = await commitsIn(root, revision);
  using scratch = scratchFolder(project.repository);
  const { dir } = scratch;
  const snapshots = new Snapshots(project.repository, join(dir, "objects"));
  const all: Examined[] = [];
  for (const commit of commits) all.push(...await examine(project, snapshots, commit, start));
  const examined = await withoutCovered(root, all);
  const signers = await signersAt(root, [...start ? [start] : [], ...TRUNKS, ...commits[0]?.parents ?? []]);
  for (const each of examined) holdTo(each, signers, options);

  const tip = commits.at(-1)?.id ?? "";
  for (const [index, { commit, report, sealed, steps }] of options.rerun ? examined.entries() : []) {
    const isUndone = examined.slice(index).some((later) =>
      later.report.state === "undone" && later.report.feature === report.feature
    );
    if (!sealed || report.state === "broken" || isUndone) continue;
    options.onProgress?.(`Running the checks of ${report.feature} again`);
    const base = report.state === "intact"
      ? sealed.facts.progress.base.commit
      : (steps?.[0] ?? commit).parents[0];
    report.rerun = await rerun(project, sealed, { snapshots, dir, tip, base, signal: options.signal });
  }
  const reports = examined.map(({ report }) => report);
  const reruns = reports.flatMap(({ rerun }) => rerun ?? []);
  const vouched = reruns.length > 0 || !reports.some(({ needs_rerun }) => needs_rerun);
  const sound = reports.every(({ state }) => state !== "broken") && reruns.every(({ passed }) => passed);
  const isAboutSomething = options.allowUnrecorded || reports.some(({ state }) => state !== "merged");
  return { ok: sound && vouched && isAboutSomething, commits: reports };
}

/** From the first of these that has the file. Never from the commits in question, which could name their own. */
async function signersAt(root: string, revisions: string[]): Promise<string | undefined> {
  for (const revision of revisions) {
    const text = await askGit(root, ["cat-file", "blob", `${revision}:${SIGNERS_FILE}`]);
    if (text !== undefined) return text;
  }
  return undefined;
}

/** Applies what the project and the caller demand. */
function holdTo(
  { commit, report, sealed }: Examined,
  signers: string | undefined,
  options: VerifyOptions,
): void {
  const isByHand = commit.parents.length > 1 ||
    commit.features.length === 0 && !commit.isRelease && !commit.undoes;
  if (
    options.allowUnrecorded && !report.feature && isByHand &&
    (report.state === "broken" || report.needs_rerun)
  ) {
    Object.assign(report, { state: "unrecorded", broken: [], needs_rerun: false });
  }
  if (!sealed) return;
  const fail = (link: BrokenLink["link"], detail: string): void => {
    report.broken.push({ link, detail });
    report.state = "broken";
  };
  if (signers !== undefined) {
    report.signer = sealed.keys?.flatMap((key) => signerOf(signers, key, sealed.seal.at) ?? [])[0] ?? null;
    if (!report.signer) fail("signature", `No key in ${SIGNERS_FILE} has signed the record`);
  }
  const { require } = options;
  if (!require || report.state === "broken") return;
  for (const criterion of report.criteria.filter(({ grade }) => !meets(grade, require))) {
    fail("grade", `Below ${require}: ${describeGrade(criterion)}`);
  }
  const isReviewed = !report.bypasses.some(({ kind }) => kind === "review_waived");
  if (report.criteria.length === 0 && !meets(isReviewed ? "reviewed" : "unproven", require)) {
    fail("grade", `It is a quick task, and so has no criterion that could be ${require}`);
  }
}

/**
 * A commit between an intact one and its base is a step on the way to the reviewed tree, and needs no record.
 * Only one that is kept can vouch for others, since no other is held to the signers.
 */
async function withoutCovered(root: string, all: Examined[]): Promise<Examined[]> {
  const kept: Examined[] = [];
  const covers = async (
    { commit, report, sealed, steps = [] }: Examined,
    each: Examined,
  ): Promise<boolean> => {
    if (steps.some(({ id }) => id === each.commit.id)) return true;
    const isOther = each.sealed && each.report.feature !== report.feature;
    if (!sealed || report.state !== "intact" || isOther || commit === each.commit) return false;
    const { base } = sealed.facts.progress;
    // A base that this clone lacks says nothing of what came before it.
    return !await isAncestor(root, each.commit.id, base.commit) &&
      await isAncestor(root, each.commit.id, commit.id) &&
      await isAncestor(root, base.commit, commit.id);
  };
  for (const each of all.toReversed()) {
    let isCovered = false;
    for (const later of kept) isCovered ||= await covers(later, each);
    if (!isCovered) kept.unshift(each);
  }
  return kept;
}
