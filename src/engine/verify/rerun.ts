// Runs a committed feature's approved checks and proofs again, in a clean clone.
import { join } from "node:path";
import { branchOf, chainFolder, type Proof } from "../../core/chain.ts";
import type { CheckResult, ProofResult } from "../../core/events.ts";
import { checksOf, type Facts } from "../../core/facts.ts";
import type { Snapshots } from "../../exec/git/snapshots.ts";
import { ledgerPaths } from "../../store/queue_file.ts";
import { asApproved, runChecks } from "../evidence/run_checks.ts";
import { tryProofs } from "../evidence/try_proofs.ts";
import type { Project } from "../feature/project.ts";
import { ClonePool } from "../workspaces/pool.ts";
import type { Owner } from "../workspaces/workspace.ts";

export interface Rerun {
  passed: boolean;
  checks: CheckResult[];
  proofs: ProofResult[];
}

interface RerunOptions {
  snapshots: Snapshots;
  /** A folder for logs. */
  dir: string;
  /** The commit to check, and the one on which the proofs must fail. */
  tip: string;
  base: string;
  signal?: AbortSignal;
}

export async function rerun(project: Project, facts: Facts, options: RerunOptions): Promise<Rerun> {
  const { snapshots, dir, tip, signal = new AbortController().signal } = options;
  const ownPaths = [chainFolder(facts.id), ...ledgerPaths(project.config)];
  const [changeset = "", base = ""] = await Promise.all(
    [tip, options.base].map((id) => snapshots.treeWithout(id, ownPaths)),
  );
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
  const recorded = (facts.progress.final?.proofs ?? []).filter(({ proven, check }) => proven && check);
  const held = recorded.map(({ criteria, kind, check = "", args = [], tests }): Proof => (
    { criteria, kind: kind === "preserved" ? kind : "new", check, args, tests, line: 0 }
  ));
  const proofs = green && base
    ? (await tryProofs(room, held, { base, changeset })).map(({ result }) => result)
    : [];
  return { passed: green && proofs.every(({ proven }) => proven), checks, proofs };
}
