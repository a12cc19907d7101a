// Runs a committed feature's approved checks and proofs again, in a clean clone.
import { join } from "node:path";
import { branchOf } from "../../core/chain.ts";
import type { CheckResult, ProofResult } from "../../core/events.ts";
import { checksOf, type Facts } from "../../core/facts.ts";
import { heldProofs } from "../../core/proofs.ts";
import { askGit } from "../../exec/git/git.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { fitToCommit } from "../../tools/secrets/fit_to_commit.ts";
import { asApproved, runChecks } from "../evidence/run_checks.ts";
import { tryProofs } from "../evidence/try_proofs.ts";
import { ownPathsOf } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { ClonePool } from "../workspaces/pool.ts";
import type { Owner } from "../workspaces/workspace.ts";

export interface Rerun {
  passed: boolean;
  checks: CheckResult[];
  proofs: ProofResult[];
  untried?: string;
}

interface RerunOptions {
  snapshots: Snapshots;
  /** A folder for logs. */
  dir: string;
  /** The commit to check, and the one on which the proofs must fail. A shallow clone may lack that. */
  tip: string;
  base: string | undefined;
  signal?: AbortSignal;
}

export async function rerun(
  project: Project,
  { facts }: { facts: Facts },
  options: RerunOptions,
): Promise<Rerun> {
  const { snapshots, dir, tip, signal = new AbortController().signal } = options;
  const ownPaths = ownPathsOf(project, facts.id);
  const changeset = await snapshots.treeWithout(tip, ownPaths);
  const hasBase = options.base &&
    await askGit(project.repository.root, ["cat-file", "-e", options.base]) !== undefined;
  const base = options.base && hasBase && await snapshots.treeWithout(options.base, ownPaths);
  await restoreCommands(project, facts);
  const approved = asApproved(facts, { commit: tip, tree: changeset });
  const owner: Owner = {
    branch: branchOf(facts.id, facts.progress.opened.branch),
    project,
    home: project.repository.root,
    snapshots,
    ownPaths,
    facts: () => approved,
    liveLog: (name) => join(dir, `${name}.log`),
  };
  using clones = new ClonePool();
  using room = clones.borrow(owner, { signal });
  const { results: checks } = await runChecks(room, { changeset, checks: checksOf(approved), log: "rerun" });
  const green = checks.every(({ passed }) => passed);
  const held = heldProofs(facts);
  const tried = green && base ? await tryProofs(room, held, { base, changeset }) : [];
  const proofs = tried.map(({ result }) => result);
  const untried = !base && held.length > 0
    ? "The proofs were not run again, since this clone lacks their base"
    : undefined;
  // A result that claims no grade is not held to what a grade demands.
  const isGraded = facts.progress.final?.proofs?.some(({ by }) => by) ?? false;
  const hold = tried.every(({ result, isSound }) => result.proven || isSound && !isGraded);
  return { passed: green && hold, checks, proofs, untried };
}

/** A command that was redacted could not be run again. The config may have it whole. */
export async function restoreCommands(project: Project, { progress: { approval } }: Facts): Promise<void> {
  if (!approval) return;
  const { checks = {}, workspace: { setup = "" } } = project.config;
  const recorded = [approval.setup ?? "", ...approval.checks.map(({ command }) => command)];
  const whole = [setup, ...Object.values(checks).map(({ command }) => command)]
    .filter((command) => command && !recorded.includes(command));
  if (whole.length === 0) return;
  const fit = await fitToCommit(project, whole);
  const restored = (command: string): string => whole[fit.indexOf(command)] ?? command;
  for (const check of approval.checks) check.command = restored(check.command);
  approval.setup &&= restored(approval.setup);
}
