// Brings a committed feature onto its base branch. The merge is made and checked aside, and the branch moves last.
import { join } from "node:path";
import { JOURNAL_FILE } from "../../core/documents/journal.ts";
import { chainFolder } from "../../core/chain.ts";
import { describeFailedChecks } from "../../core/check_results.ts";
import { HarnessError } from "../../core/error.ts";
import type { CheckResult } from "../../core/events.ts";
import { checksOf, type Facts } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { shellWord } from "../../core/text.ts";
import { advanceBranch, isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit, git, splitNul, tryGit } from "../../exec/git/git.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { awaitLock } from "../../exec/system/lock.ts";
import { planBump } from "../../tools/versioning/bump.ts";
import { readFacts } from "../catalog.ts";
import { asApproved, type Run, runChecks } from "../evidence/run_checks.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { ClonePool, type Workspaces } from "../workspaces/pool.ts";
import type { Owner } from "../workspaces/workspace.ts";
import { runCommitHooks } from "./commit_hooks.ts";
import { committable } from "../feature/committable.ts";
import { makeCommit } from "./make_commit.ts";
import { bumpOptions, withoutBump } from "./version.ts";

export interface Landing {
  feature: string;
  onto: string;
  commit: string;
  how: "already" | "fast-forward" | "merge";
  version: string | null;
  checks: CheckResult[];
}

export interface LandOptions {
  /** By default the branch that the feature started from. */
  onto?: string;
  signal: AbortSignal;
  onProgress?(message: string): void;
}

/** A feature's commit and the branch that it goes onto. The store is the repository's, as a commit's must be. */
interface Route {
  feature: Feature;
  facts: Facts;
  store: Snapshots;
  commit: string;
  onto: string;
  tip: string;
}

const MERGE = ["merge", "--no-ff", "--no-verify-signatures", "--no-autostash"];

export async function land(
  feature: Feature,
  { onto: wanted, signal, onProgress }: LandOptions,
): Promise<Landing> {
  const { id, home, project, ownPaths } = feature;
  using _turn = await awaitLock(join(project.repository.stateDir, "land.lock"));
  const route = await plan(feature, wanted);
  const { facts, store, commit, onto, tip } = route;
  const landing = { feature: id, onto, version: facts.progress.version?.version ?? null };
  if (await isOn(feature, id, commit, tip)) return { ...landing, commit: tip, how: "already", checks: [] };

  const forwards = await isAncestor(home, tip, commit);
  const start = forwards ? commit : tip;
  const approved = asApproved(facts, { commit: start, tree: await store.treeWithout(start, ownPaths) });
  const owner: Owner = {
    branch: onto,
    project,
    home,
    ownPaths,
    snapshots: store,
    facts: () => approved,
    liveLog: (name) => feature.liveLog(name),
  };
  using clones = new ClonePool();
  const merged = forwards ? undefined : await merge(route, clones, owner, signal);
  const changeset = await store.treeWithout(merged?.tree ?? commit, ownPaths);
  onProgress?.(`Running the checks on ${id} together with ${onto}`);
  const { results } = await checkMerged(clones, owner, changeset, signal);
  const version = merged ? merged.version : landing.version;
  const landed = { type: "landed", by: currentUser(), onto, changeset, version, results } as const;
  if (results.some(({ passed }) => !passed)) {
    await feature.record({ ...landed, commit: null });
    throw new HarnessError(
      "refusal",
      [`Together with ${onto}, ${id} fails its checks. Nothing was changed`, ...describeFailedChecks(results)]
        .join("\n"),
      {
        hint: `Merge it by hand and mend the result: git merge ${shellWord(feature.branch)}`,
      },
    );
  }
  const result = merged ? await commitMerge(route, owner, merged.tree, { clones, signal }) : commit;
  await advance(route, result);
  await feature.record({ ...landed, commit: result });
  return { ...landing, version, commit: result, how: merged ? "merge" : "fast-forward", checks: results };
}

/** The branch that a feature is bound for: where it started, or where the first of its predecessors did. */
export async function destinationOf(
  project: Project,
  { progress: { opened, base } }: Facts,
): Promise<string> {
  if (!opened.after) return opened.onto ?? base.ref;
  return await destinationOf(project, await readFacts(project, opened.after));
}

export function describeLanding({ feature, onto, commit, how, version, checks }: Landing): string {
  if (how === "already") return `${feature} is on ${onto} already`;
  const passed = checks.map(({ name }) => name).join(", ");
  return `Landed ${feature} on ${onto} at ${commit.slice(0, 7)} (${how}${
    version ? `, version ${version}` : ""
  }). Passed: ${passed}`;
}

async function plan(feature: Feature, wanted: string | undefined): Promise<Route> {
  const { id, home, project } = feature;
  const facts = feature.facts();
  const { closed, opened } = facts.progress;
  if (closed?.type !== "committed" || !closed.commit) {
    throw new HarnessError("refusal", `Feature ${id} has no commit to land`, {
      hint: `See: agent-harness status ${id}`,
    });
  }
  const onto = wanted ?? await destinationOf(project, facts);
  const [tip, own] = await Promise.all([tipOf(home, onto), tipOf(home, feature.branch)]);
  if (onto === feature.branch) {
    throw new HarnessError("usage", `${onto} is the feature's own branch`, {
      hint: `Name another: agent-harness land ${id} --onto <branch>`,
    });
  }
  if (!tip) {
    throw new HarnessError("usage", `Cannot land on "${onto}", which is not a local branch`, {
      hint: `Name one: agent-harness land ${id} --onto <branch>`,
    });
  }
  if (own && own !== closed.commit && !await isOn(feature, id, closed.commit, tip)) {
    throw new HarnessError("refusal", `${feature.branch} has moved on from the commit that was reviewed`, {
      hint: `Merge it by hand: git merge ${shellWord(feature.branch)}`,
    });
  }
  if (opened.after && !await isOn(feature, opened.after, facts.progress.base.commit, tip)) {
    throw new HarnessError(
      "refusal",
      `Feature ${id} builds on ${opened.after}, which is not on ${onto} yet`,
      {
        hint: `Land that first: agent-harness land ${opened.after}`,
      },
    );
  }
  return { feature, facts, store: new Snapshots(project.repository), commit: closed.commit, onto, tip };
}

/** Whether a feature's commit has reached `tip`, if only squashed or rebased: its sealed journal is there. */
async function isOn({ home }: Feature, id: string, commit: string, tip: string): Promise<boolean> {
  const journalAt = (revision: string): Promise<string | undefined> =>
    askGit(home, ["rev-parse", "--verify", "--quiet", `${revision}:${chainFolder(id)}${JOURNAL_FILE}`]);
  const [own, there] = await Promise.all([journalAt(commit), journalAt(tip)]);
  return (own !== undefined && own === there) || await isAncestor(home, commit, tip);
}

/** Merges without the feature's bump and then bumps the result, so that two features never clash over a version. */
async function merge(
  { feature, facts, store, commit, onto, tip }: Route,
  clones: ClonePool,
  owner: Owner,
  signal: AbortSignal,
): Promise<{ tree: string; version: string | null }> {
  // Nothing runs in this clone but our own git.
  using clone = clones.borrow(owner, { signal, skipsSetup: true });
  const { dir } = clone;
  await clone.show(await store.git(["rev-parse", `${tip}^{tree}`]), { head: tip });
  const bumped = facts.progress.version;
  const own = await store.git(["rev-parse", `${commit}^{tree}`]);
  const unbumped = await withoutBump(feature, store, own, bumped);
  const { opened, base } = facts.progress;
  // If the feature before this one was squashed, git would merge its changes a second time.
  const isAdrift = opened.after !== undefined && !await isAncestor(dir, base.commit, tip);
  const parent = isAdrift ? base.commit : `${commit}^`;
  const theirs = await git(dir, ["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Unbumped", unbumped]);
  const command = [...isAdrift ? ["cherry-pick"] : MERGE, "--no-commit", "--no-rerere-autoupdate", theirs];
  const { ok, stdout, stderr } = await tryGit(dir, ["-c", "core.hooksPath=/dev/null", ...command]);
  if (!ok) {
    const conflicts = splitNul(await git(dir, ["diff", "--name-only", "--diff-filter=U", "-z"]));
    if (conflicts.length === 0) {
      throw new HarnessError("operational", `git merge failed: ${(stderr || stdout).trim()}`);
    }
    throw new HarnessError(
      "refusal",
      [`${feature.id} conflicts with ${onto}. Nothing was changed`, ...conflicts].join("\n  "),
      {
        hint: `Resolve it by hand, on ${onto}: git merge ${shellWord(feature.branch)}`,
      },
    );
  }
  const tree = await git(dir, ["write-tree"]);
  await store.copyFrom(join(dir, ".git/objects"), tree, tip);
  if (!bumped || unbumped === own) return { tree, version: null };
  const planned = await planBump(
    await store.tree(tree),
    bumpOptions((await committable(feature)).facts, { level: bumped.level, changes: bumped.changes }),
  );
  return "skipped" in planned
    ? { tree, version: null }
    : { tree: await store.edit(tree, planned.edits), version: planned.version };
}

async function checkMerged(
  clones: ClonePool,
  owner: Owner,
  changeset: string,
  signal: AbortSignal,
): Promise<Run> {
  using room = clones.borrow(owner, { signal });
  return await runChecks(room, { changeset, checks: checksOf(owner.facts()), log: "land" });
}

async function commitMerge(
  { feature, commit, onto, tip }: Route,
  owner: Owner,
  tree: string,
  workspaces: Workspaces,
): Promise<string> {
  const message = `Merge branch '${feature.branch}' into ${onto}\n`;
  // The parent is the reviewed commit itself, not the copy that was merged.
  const hooked = await runCommitHooks(owner, { tree, parents: [tip, commit], message }, workspaces);
  const changed = await owner.snapshots.changes(tree, hooked.tree);
  const isRewritten = changed.some(({ path }) => !covers(feature.ownPaths, path));
  if (hooked.refusal === undefined && !isRewritten) {
    return await makeCommit(owner, { ...hooked, tree }, workspaces.signal);
  }
  const cause = hooked.refusal === undefined
    ? "rewrote the checked files"
    : `refused the merge:\n${hooked.refusal}`;
  throw new HarnessError("refusal", `Nothing was changed, since the repository's commit hook ${cause}`, {
    hint: `Merge it by hand: git merge ${shellWord(feature.branch)}`,
  });
}

async function advance({ feature: { id, home }, onto, tip }: Route, commit: string): Promise<void> {
  const { ok, stderr } = await advanceBranch(home, onto, {
    from: tip,
    to: commit,
    reason: `agent-harness: land ${id}`,
  });
  if (ok) return;
  throw new HarnessError(
    "refusal",
    `Cannot move ${onto}, and nothing was changed. Git says: ${stderr.trim()}`,
    {
      hint: `Commit or stash what is in the way, then: agent-harness land ${id}`,
    },
  );
}
