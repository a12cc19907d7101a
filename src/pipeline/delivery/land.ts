// Brings a committed feature onto its base branch. The merge is made and checked aside, and the branch moves last.
import { join } from "node:path";
import { JOURNAL_FILE } from "../../artifacts/journal.ts";
import { chainFolder } from "../../core/chain.ts";
import { DEFAULT_CHECK_TIMEOUT } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import type { CheckResult } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { describeFailedChecks } from "../../core/questions.ts";
import { shellWord } from "../../core/text.ts";
import { advanceBranch, commitPaths, gitPath, isAncestor, tipOf } from "../../git/commit.ts";
import { askGit, git, splitNul, tryGit } from "../../git/git.ts";
import { Snapshots } from "../../git/snapshots.ts";
import { awaitLock } from "../../system/lock.ts";
import { planBump } from "../../versioning/bump.ts";
import { readFacts } from "../catalog.ts";
import { asApproved, runChecks } from "../checking/run_checks.ts";
import type { Feature } from "../feature.ts";
import { createRunner } from "../../exec/runner.ts";
import { currentUser, type Project } from "../project.ts";
import type { Tenant, Workspace } from "../workspaces/workspace.ts";
import { WorktreePool } from "../workspaces/worktree_pool.ts";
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
interface Journey {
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
  const journey = await plan(feature, wanted);
  const { facts, store, commit, onto, tip } = journey;
  const landing = { feature: id, onto, version: facts.progress.version?.version ?? null };
  if (await isOn(feature, id, commit, tip)) return { ...landing, commit: tip, how: "already", checks: [] };

  const forwards = await isAncestor(home, tip, commit);
  const start = forwards ? commit : tip;
  const approved = asApproved(facts, { commit: start, tree: await store.treeWithout(start, ownPaths) });
  const tenant: Tenant = {
    project,
    home,
    ownPaths,
    snapshots: store,
    facts: () => approved,
    liveLog: (name) => feature.liveLog(name),
  };
  await using pool = await WorktreePool.open(project.repository);
  using loan = await pool.borrow(tenant);
  const { workspace } = loan;
  const merged = forwards ? undefined : await merge(journey, workspace);
  const changeset = await workspace.show(await store.treeWithout(merged?.tree ?? commit, ownPaths));

  onProgress?.(`Running the checks on ${id} together with ${onto}`);
  const { results } = await runChecks(tenant, workspace, { changeset, log: "land", signal });
  const version = merged ? merged.version : landing.version;
  const landed = { type: "landed", by: currentUser(), onto, changeset, version, results } as const;
  if (results.some(({ passed }) => !passed)) {
    feature.record({ ...landed, commit: null });
    throw new HarnessError(
      "refusal",
      [`Together with ${onto}, ${id} fails its checks. Nothing was changed`, ...describeFailedChecks(results)]
        .join("\n"),
      {
        hint: `Merge it by hand and mend the result: git merge ${shellWord(feature.branch)}`,
      },
    );
  }
  const result = merged ? await commitMerge(journey, workspace, merged.tree, changeset, signal) : commit;
  await advance(journey, result);
  feature.record({ ...landed, commit: result });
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

async function plan(feature: Feature, wanted: string | undefined): Promise<Journey> {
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
  { feature, facts, store, commit, onto, tip }: Journey,
  { dir }: Workspace,
): Promise<{ tree: string; version: string | null }> {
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
  if (!bumped || unbumped === own) return { tree, version: null };
  const planned = await planBump(
    await store.tree(tree),
    bumpOptions(facts, { level: bumped.level, changes: bumped.changes }),
  );
  return "skipped" in planned
    ? { tree, version: null }
    : { tree: await store.edit(tree, planned.edits), version: planned.version };
}

async function commitMerge(
  journey: Journey,
  { dir }: Workspace,
  tree: string,
  changeset: string,
  signal: AbortSignal,
): Promise<string> {
  const { feature, store, commit, onto, tip } = journey;
  // The parent is the reviewed commit itself, not the copy that was merged.
  Deno.writeTextFileSync(await gitPath(dir, "MERGE_HEAD"), `${commit}\n`);
  const result = await commitPaths({
    cwd: dir,
    hooksFrom: feature.home,
    paths: (await store.changes(tip, tree)).map(({ path }) => path),
    message: `Merge branch '${feature.branch}' into ${onto}\n`,
    timeout: DEFAULT_CHECK_TIMEOUT,
    runner: createRunner(feature.project),
    policy: { kind: "user" },
    logFile: feature.liveLog("land"),
    signal,
  });
  if (result.commit && await store.treeWithout(result.commit, feature.ownPaths) === changeset) {
    return result.commit;
  }
  const cause = result.commit === undefined
    ? `refused the merge:\n${result.hookOutput}`
    : "rewrote the checked files";
  throw new HarnessError("refusal", `Nothing was changed, since the repository's commit hook ${cause}`, {
    hint: `Merge it by hand: git merge ${shellWord(feature.branch)}`,
  });
}

async function advance({ feature: { id, home }, onto, tip }: Journey, commit: string): Promise<void> {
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
