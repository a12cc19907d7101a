// A branch that a person names for a feature. One that exists is carried on from its tip.
import { HarnessError } from "../../core/error.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { oneLine } from "../../core/text.ts";
import { isAncestor, tipOf } from "../../exec/git/commit.ts";
import { askGit, git } from "../../exec/git/git.ts";
import { type Base, basedOn, resolveBase } from "../feature/base.ts";
import { Feature, openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";

const TRUNKS = ["main", "master"];

export interface StartingPoint {
  base: Base;
  /** The branch that the feature is bound for, if its base is its own branch. */
  onto?: string;
}

/** Why no feature may have this branch, if there is a reason. */
export async function branchProblem(root: string, branch: string): Promise<string | undefined> {
  const key = branch.toLowerCase();
  if (TRUNKS.includes(key)) return `A feature is never committed straight to ${branch}`;
  // Git expands a name such as @{-1}, and would take one that starts with refs/ for another.
  const isName = !/^refs\/|^@$|\0/.test(branch) &&
    await askGit(root, ["check-ref-format", "--branch", branch]) === branch;
  if (!isName) return `"${oneLine(branch)}" cannot name a branch`;
  // Such a branch would hide the remote's own from every later git command.
  const remote = (await git(root, ["remote"])).split("\n").find((name) => branch.startsWith(`${name}/`));
  if (remote) return `${branch} names a branch of the remote ${remote}: leave out "${remote}/"`;
  const clash = (await branchesUnder(root, "refs/heads")).find((other) =>
    other !== branch &&
    (`${other}/`.toLowerCase().startsWith(`${key}/`) || key.startsWith(`${other.toLowerCase()}/`))
  );
  return clash && `The branch ${clash} leaves no room for one named ${branch}`;
}

export async function startingPointOn(
  project: Project,
  branch: string,
  { base: wanted, after }: { base?: string; after?: string },
): Promise<StartingPoint> {
  const { root } = project.repository;
  const problem = await branchProblem(root, branch);
  if (problem) throw new HarnessError("usage", problem, { hint: "Choose another --branch" });
  const [local, base] = await Promise.all([branchesUnder(root, "refs/heads"), resolveBase(project, wanted)]);
  const existing = local.includes(branch) ? `refs/heads/${branch}` : await remoteCopy(root, branch);
  if (!existing) return { base };

  const own = await resolveBase(project, existing);
  const isNamed = wanted !== undefined && base.ref !== branch;
  if (after || (isNamed && !await isAncestor(root, own.commit, base.commit))) {
    throw new HarnessError(
      "usage",
      `The branch ${branch} exists, so it cannot start from ${after ?? wanted}`,
      {
        hint: `Choose another --branch, or leave out ${
          after ? "--after" : "--base"
        } to carry on from its tip`,
      },
    );
  }
  if (isNamed) return { base };
  const isElsewhere = base.ref !== branch && base.ref !== base.commit;
  return { base: own, onto: isElsewhere ? base.ref : TRUNKS.find((trunk) => local.includes(trunk)) };
}

/** Until a developer has worked, whatever is committed to the chosen branch joins the base. */
export async function followChosenBranch(feature: Feature): Promise<void> {
  const { opened, base, accepted, tasks, closed } = feature.facts().progress;
  const hasBegun = accepted !== base.tree ||
    tasks.values().some(({ work }) => work && work.tree !== work.from);
  if (!opened.branch || closed || hasBegun) return;
  const tip = await tipOf(feature.home, opened.branch);
  if (!tip || tip === base.commit || !await isAncestor(feature.home, base.commit, tip)) return;
  await feature.record(
    await basedOn(feature, { ...await resolveBase(feature.project, tip), ref: base.ref }, base.red),
  );
}

/** Two open features on one branch would each find the other's commits in its way. */
export async function assertUnclaimed(project: Project, branch: string): Promise<void> {
  const features = await Promise.all(
    (await project.store.list()).filter(isFeatureId).map((id) => openFeature(project, id)),
  );
  const holder = features.find((other) => other.branch === branch && !other.facts().progress.closed);
  if (!holder) return;
  throw new HarnessError(
    "usage",
    `The branch ${branch} belongs to feature ${holder.id}, which is still open`,
    {
      hint: `Choose another branch, or close that one: agent-harness abandon ${holder.id}`,
    },
  );
}

/** As `git switch` has it: the branch of that name on a remote, if just one has it. */
async function remoteCopy(root: string, branch: string): Promise<string | undefined> {
  const [only, ...others] = (await branchesUnder(root, "refs/remotes"))
    .filter((name) => name.slice(name.indexOf("/") + 1) === branch);
  return only && others.length === 0 ? `refs/remotes/${only}` : undefined;
}

async function branchesUnder(root: string, prefix: string): Promise<string[]> {
  return (await git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", prefix])).split("\n").filter(
    Boolean,
  );
}
