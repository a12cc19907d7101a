// In a team the remote's branches are the truth, and a clone's own follow them.
import { branchOf } from "../../core/chain.ts";
import { HarnessError, messageOf } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { lastCommitOf } from "../../core/task_commits.ts";
import { shellWord } from "../../core/text.ts";
import { advanceBranch, checkoutOf, currentBranch, isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { LeaseLost } from "../../store/store.ts";
import { CONFIG_FILE } from "../../tools/project/config.ts";
import { Fence } from "./fence.ts";
import { type RefUpdate, type Remote, retrying, TEAM_REFS } from "./remote.ts";

/** How the reflog notes a commit that the harness has made. */
const OWN_COMMIT = "agent-harness";

export class Branches {
  readonly #fence: Fence;

  /** `assertTurn` throws unless this process has the landing lease. */
  constructor(
    private readonly root: string,
    private readonly remote: Remote,
    assertTurn: () => Promise<void>,
  ) {
    this.#fence = new Fence(`${TEAM_REFS}/landing`, remote, assertTurn);
  }

  /** For whoever has just taken the landing lease: shuts the last holder out of the remote. */
  async takeTurn(): Promise<void> {
    await retrying("person", async () => {
      await this.#fence.fetch();
      await this.#fence.move(() => this.remote.bundle([], []));
    }).catch(cannotPush(`to ${await this.remote.name}`, "land again"));
  }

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
    await this.#bringUp(branch, own, theirs);
  }

  /** Throws if the remote has changes to the config or the rules that this checkout has yet to pull. */
  async assertPolicyIsCurrent(): Promise<void> {
    const branch = await currentBranch(this.root);
    const theirs = branch && await this.remote.fetchBranch(branch);
    const changed = theirs &&
      await askGit(this.root, ["diff", "--name-only", `HEAD...${theirs}`, "--", CONFIG_FILE, ".harness"]);
    if (!changed) return;
    throw new HarnessError(
      "operational",
      `${this.root} has an older ${changed.split("\n")[0]} than the team`,
      {
        hint: "Run there: git pull",
      },
    );
  }

  /** The names of the remote's branches at or under `folder`. */
  async named(folder: string): Promise<string[]> {
    return (await this.remote.list(`refs/heads/${folder}`, `refs/heads/${folder}/*`)).map((ref) =>
      ref.replace("refs/heads/", "")
    );
  }

  /** Moves the remote's branch, if it is still at `from`. This clone's follows if it can. */
  async land(branch: string, { from, to }: { from: string; to: string }, again: string): Promise<void> {
    const tip = await retrying("person", async () => {
      const tip = await this.remote.fetchBranch(branch) ?? "";
      if (tip && tip !== from) return tip;
      await this.#fence.move(() => this.remote.bundle([], []), [{
        ref: `refs/heads/${branch}`,
        from: tip,
        to,
      }]);
      return to;
    }).catch(cannotPush(branch, again));
    if (await isAncestor(this.root, from, tip)) await this.#advance(branch, from, tip);
    if (await isAncestor(this.root, to, tip)) return;
    throw new HarnessError("refusal", `${branch} has moved on the remote while the checks ran`, {
      hint: again,
    });
  }

  /** Puts a feature's branch where its journal says, or where a person has since pushed it. */
  async followFeature({ id, progress }: Facts, isUnpushed: () => Promise<boolean>): Promise<void> {
    const { root } = this;
    const { closed, opened, reopened, landed, base } = progress;
    const branch = branchOf(id, opened.branch);
    const last = closed ? closed.type === "committed" && closed.commit : lastCommitOf(progress).commit;
    if (!last || landed) return;
    const pushed = (closed || reopened) && await this.remote.fetchBranch(branch);
    // A branch that lacks the commit was rewritten by a person, unless that commit has yet to be pushed.
    const isTheirs = pushed && !await isAncestor(root, pushed, last) &&
      (!closed || await isAncestor(root, last, pushed) || !await isUnpushed());
    const wanted = isTheirs ? pushed : last;
    let own = await tipOf(root, branch);
    if (own && !await isAncestor(root, own, wanted)) {
      if (!await this.#isDisposable(branch, own, last)) {
        const isStale = reopened && await isAncestor(root, reopened.commit, own) &&
          !await isAncestor(root, last, own);
        if (!isStale) return;
        throw new HarnessError(
          "refusal",
          `${branch} has commits here, and lacks the latest revision of ${id}`,
          {
            hint: `Merge the two, on that branch: git merge ${last.slice(0, 12)}`,
          },
        );
      }
      await git(root, ["update-ref", "-d", `refs/heads/${branch}`, own]);
      own = undefined;
    }
    if (wanted !== own && wanted !== base.commit) await this.#bringUp(branch, own, wanted);
  }

  /** The push of a committed feature's branch, unless the remote is known to have its commit. */
  async resultOf({ id, progress: { closed, opened } }: Facts): Promise<RefUpdate[]> {
    const [branch, to] = [branchOf(id, opened.branch), closed?.type === "committed" && closed.commit];
    if (!to) return [];
    const { root } = this;
    const [remote, pushed] = [await this.remote.name, await this.remote.fetchBranch(branch)];
    if (await isAncestor(root, to, `refs/remotes/${remote}/${branch}`)) return [];
    if (!pushed || await isAncestor(root, pushed, to)) return [{ ref: `refs/heads/${branch}`, to }];
    const word = shellWord(branch);
    throw new HarnessError("operational", `Someone has pushed to ${branch} while ${id} was worked on`, {
      hint:
        `Merge the two here: git switch ${word} && git pull --no-rebase ${remote} ${word} && git push ${remote} ${word}`,
    });
  }

  /** A worker that died or lost its lease may have left a commit that never reached the journal. */
  async #isDisposable(branch: string, own: string, last: string): Promise<boolean> {
    if (await checkoutOf(this.root, branch)) return false;
    const log = ["log", "-g", "-1", "--no-show-signature", "--format=%gs", `refs/heads/${branch}`, "--"];
    return own === last || await askGit(this.root, log) === OWN_COMMIT;
  }

  async #bringUp(branch: string, from: string | undefined, to: string): Promise<void> {
    const { ok, stderr } = await this.#advance(branch, from, to);
    // Another process may have done the same.
    if (ok || await tipOf(this.root, branch) === to) return;
    throw new HarnessError("refusal", `Cannot bring ${branch} up to the team's. Git says: ${stderr.trim()}`, {
      hint: "Commit or stash what is in the way, then run the command again",
    });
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

function cannotPush(what: string, again: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof LeaseLost) throw error;
    throw new HarnessError("operational", `Cannot push ${what}: ${messageOf(error)}`, {
      hint: `Mend that, then: ${again}`,
    });
  };
}
