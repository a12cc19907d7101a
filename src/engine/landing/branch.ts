// The branch that features land on. Trees are checked and committed aside, and the branch moves last.
import { describeFailedChecks } from "../../core/check_results.ts";
import { rewordings } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import type { CheckResult } from "../../core/events.ts";
import { checksOf } from "../../core/facts.ts";
import { covers } from "../../core/footprint.ts";
import { advanceBranch, tipOf } from "../../exec/git/commit.ts";
import { Snapshots } from "../../exec/git/snapshots.ts";
import { type Draft, runCommitHooks } from "../delivery/commit_hooks.ts";
import { makeCommit } from "../delivery/make_commit.ts";
import { failingProofs } from "../evidence/landed_proofs.ts";
import { asApproved, runChecks } from "../evidence/run_checks.ts";
import type { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { restoreCommands } from "../verify/rerun.ts";
import { ClonePool } from "../workspaces/pool.ts";
import type { Owner } from "../workspaces/workspace.ts";

export interface Checked {
  results: CheckResult[];
  /** Empty if all passed. */
  failure: string;
}

export class Branch implements Disposable {
  /** The repository's own, as a commit's must be. */
  readonly store: Snapshots;
  readonly #clones = new ClonePool();
  readonly #checked = new Map<string, Checked>();

  constructor(readonly project: Project, readonly name: string, private readonly signal: AbortSignal) {
    this.store = new Snapshots(project.repository);
  }

  async tip(): Promise<string> {
    return await tipOf(this.project.repository.root, this.name) ?? "";
  }

  /** Runs every check that one of these features was approved with, and unless told otherwise their proofs. */
  async check(tree: string, tip: string, features: Feature[], { proofs = true } = {}): Promise<Checked> {
    const key = [tree, ...features.map(({ id }) => id), proofs].join();
    const known = this.#checked.get(key);
    if (known) return known;
    const owner = await this.#ownerFor(features, tip);
    const changeset = await this.store.treeWithout(tree, owner.ownPaths);
    for (const feature of features) await restoreCommands(this.project, feature.facts());
    const all = features.map((feature) => asApproved(feature.facts(), owner.facts().progress.base));
    const checks = [
      ...new Map(all.flatMap((facts) => checksOf(facts)).map((check) => [check.command, check])).values(),
    ];
    using room = this.#clones.borrow(owner, { signal: this.signal });
    const { results, reports } = await runChecks(room, { changeset, checks, log: "land" });
    if (proofs && results.every(({ passed }) => passed)) {
      results.push(...await failingProofs(room, changeset, all, reports));
    }
    const checked = { results, failure: describeFailedChecks(results).join("\n") };
    this.#checked.set(key, checked);
    return checked;
  }

  /** Through the user's hooks, which may word the message and nothing else. */
  async commit(feature: Feature, draft: Draft): Promise<string> {
    const owner = await this.#ownerFor([feature], draft.parents[0]);
    const isAcceptable = async (tree: string): Promise<boolean> =>
      (await this.store.changes(draft.tree, tree)).every(({ path }) => covers(feature.ownPaths, path));
    const hooked = await runCommitHooks(owner, draft, { clones: this.#clones, signal: this.signal }, {
      messages: rewordings(draft.message),
      isAcceptable,
    });
    if (hooked.refusal === undefined && await isAcceptable(hooked.tree)) {
      return await makeCommit(owner, { ...hooked, tree: draft.tree }, this.signal);
    }
    const cause = hooked.refusal === undefined
      ? "rewrote the checked files"
      : `refused the merge:\n${hooked.refusal}`;
    throw new HarnessError("refusal", `Nothing was changed, since the repository's commit hook ${cause}`, {
      hint: `Mend that, then: agent-harness land ${feature.id}`,
    });
  }

  /** `again` is the command that tries once more. */
  async advance(from: string, to: string, again: string): Promise<void> {
    this.signal.throwIfAborted();
    const { team } = this.project;
    if (team) return await team.branches.land(this.name, { from, to }, again);
    const { ok, stderr } = await this.tip() === from
      ? await advanceBranch(this.project.repository.root, this.name, { from, to, reason: again })
      : { ok: false, stderr: "it has moved while the checks ran" };
    if (ok) return;
    throw new HarnessError(
      "refusal",
      `Cannot move ${this.name}, and nothing was changed. Git says: ${stderr.trim()}`,
      {
        hint: `Commit or stash what is in the way, then: ${again}`,
      },
    );
  }

  [Symbol.dispose](): void {
    this.#clones[Symbol.dispose]();
  }

  async #ownerFor(features: Feature[], commit: string): Promise<Owner> {
    const last = features.at(-1);
    if (!last) throw new Error("Checks come from a feature's approval");
    const ownPaths = features.flatMap(({ ownPaths }) => ownPaths);
    const facts = asApproved(last.facts(), { commit, tree: await this.store.treeWithout(commit, ownPaths) });
    return {
      branch: this.name,
      project: this.project,
      home: last.home,
      ownPaths,
      snapshots: this.store,
      facts: () => facts,
      liveLog: (name) => last.liveLog(name),
    };
  }
}
