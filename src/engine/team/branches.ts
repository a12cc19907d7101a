// In a team the remote's branches are the truth, and a clone's own follow them.
import { branchOf } from "../../core/chain.ts";
import { HarnessError, messageOf } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { shellWord } from "../../core/text.ts";
import { advanceBranch, checkoutOf, isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { LeaseLost } from "../../store/store.ts";
import { type RefUpdate, type Remote, retrying } from "./remote.ts";

/** How the reflog notes a commit that the harness has made. */
const OWN_COMMIT = "agent-harness";

export class Branches {
  constructor(private readonly root: string, private readonly remote: Remote) {}

  /** Brings a branch that features land on up to date. Commits that only this clone has are not ours to push. */
  async follow(branch: string): Promise<void> {
    const { root } = this;
    const [own, theirs] = [await tipOf(root, branch), await this.remote.fetchBranch(branch)];
    if (!theirs || own === theirs) return;
    const remote = await this.remote.name;
    if (own && !await isAncestor(root, own, theirs)) {
      throw new HarnessError("refusal", `${branch} has commits here that ${remote} lacks`, {
        hint: `Share them first, on that branch: git pull --rebase ${remote} ${
          shellWord(branch)
        } && git push`,
      });
    }
    const { ok, stderr } = await this.#advance(branch, own, theirs);
    if (ok) return;
    throw new HarnessError("refusal", `Cannot bring ${branch} up to ${remote}. Git says: ${stderr.trim()}`, {
      hint: "Commit or stash what is in the way, then run the command again",
    });
  }

  /** Moves the remote's branch, if it is still at `from` and `assertTurn` passes. This clone's follows if it can. */
  async land(
    branch: string,
    { from, to }: { from: string; to: string },
    assertTurn: () => Promise<void>,
    again: string,
  ): Promise<void> {
    const tip = await retrying("person", async () => {
      const tip = await this.remote.fetchBranch(branch) ?? "";
      if (tip && tip !== from) return tip;
      await assertTurn();
      await this.remote.push([{ ref: `refs/heads/${branch}`, from: tip, to }]);
      return to;
    }).catch((error: unknown) => {
      if (error instanceof LeaseLost) throw error;
      throw new HarnessError("operational", `Cannot push ${branch}: ${messageOf(error)}`, {
        hint: `Mend that, then: ${again}`,
      });
    });
    if (await isAncestor(this.root, from, tip)) await this.#advance(branch, from, tip);
    if (await isAncestor(this.root, to, tip)) return;
    throw new HarnessError("refusal", `${branch} has moved on the remote while the checks ran`, {
      hint: again,
    });
  }

  /** Puts a feature's branch where its journal says, or where a person has since pushed it. */
  async followFeature({ id, progress }: Facts): Promise<void> {
    const { root } = this;
    const { closed, opened, reopened, landed, base } = progress;
    const branch = branchOf(id, opened.branch);
    const last = closed ? closed.type === "committed" && closed.commit : lastCommitOf(progress).commit;
    if (!last || landed) return;
    const pushed = (closed || reopened) && await this.remote.fetchBranch(branch);
    const wanted = pushed && !await isAncestor(root, pushed, last) ? pushed : last;
    let own = await tipOf(root, branch);
    if (own && !await isAncestor(root, own, wanted)) {
      if (!await this.#isDisposable(branch, own, last)) return;
      await git(root, ["update-ref", "-d", `refs/heads/${branch}`, own]);
      own = undefined;
    }
    if (wanted !== own && wanted !== base.commit) await this.#advance(branch, own, wanted);
  }

  /** The push of a committed feature's branch, unless the remote is known to have its commit. */
  async resultOf({ id, progress: { closed, opened } }: Facts): Promise<RefUpdate[]> {
    const [branch, to] = [branchOf(id, opened.branch), closed?.type === "committed" && closed.commit];
    if (!to || await isAncestor(this.root, to, `refs/remotes/${await this.remote.name}/${branch}`)) return [];
    return [{ ref: `refs/heads/${branch}`, to }];
  }

  /** A worker that died or lost its lease may have left a commit that never reached the journal. */
  async #isDisposable(branch: string, own: string, last: string): Promise<boolean> {
    if (await checkoutOf(this.root, branch)) return false;
    const log = ["log", "-g", "-1", "--no-show-signature", "--format=%gs", `refs/heads/${branch}`, "--"];
    return own === last || await askGit(this.root, log) === OWN_COMMIT;
  }

  #advance(branch: string, from: string | undefined, to: string): ReturnType<typeof advanceBranch> {
    // This clone may still show the documents of a feature that another has committed.
    return advanceBranch(this.root, branch, {
      from,
      to,
      reason: "agent-harness: follow the team",
      expendable: ["specs/"],
    });
  }
}
