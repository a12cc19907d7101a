// The gate on a commit that is typed by hand. It passes if its tree, less the chain, is the reviewed changeset.
import { join } from "node:path";
import { commitGate } from "../../core/gates.ts";
import { hint, RUN } from "../../core/hint.ts";
import type { Refusal } from "../../core/refusal.ts";
import { oneLine } from "../../core/text.ts";
import { gitPath } from "../../exec/git/commit.ts";
import { git, joinNul } from "../../exec/git/git.ts";
import { copyIndex } from "../../exec/git/working_files.ts";
import { onlyReads } from "../../exec/shell/effects.ts";
import { commitOptions, type GitCall, type ReadCommand } from "../../exec/shell/git_calls.ts";
import { remove } from "../../exec/system/files.ts";
import { seal } from "../delivery/seal.ts";
import { type Active, openActive } from "./active.ts";
import { inPlaceDir } from "../feature/binding.ts";
import { headOf } from "./branch.ts";
import { pathsOf } from "./drift.ts";

/** A git command that changes what is staged, and the folder that it runs in. */
type Staging = [dir: string, args: string[]];

const COMPLETE = hint`${RUN.complete}, which commits exactly what was reviewed`;
const UNFORESEEABLE = ["--amend", "-p", "--patch", "--interactive", "--pathspec-from-file"];

/** `shipping` holds those of the script's `commands` that commit here or open a pull request. */
export async function gateCommands(
  root: string,
  commands: ReadCommand[],
  shipping: ReadCommand[],
): Promise<Refusal | undefined> {
  using active = await openActive(root);
  if (!active) return undefined;
  const early = unreviewed(active);
  if (early) return early;
  const [commit, ...later] = shipping;
  if (commit?.git?.verb !== "commit" || later.some((command) => command.git)) {
    return refusal("The reviewed change is not committed yet, and it goes in as one plain commit");
  }
  const before = commands.slice(0, commands.indexOf(commit)).filter((command) => !onlyReads(command));
  const staging = stagingOf(before, commit.git);
  if (!staging) {
    return refusal(
      "This is more than `git add` and a plain `git commit`, so what it would commit cannot be told",
    );
  }
  return await gateTree(active, staging);
}

/** For git's pre-commit hook, in which the index is what will be committed. Other branches are not gated. */
export async function gateStaged(root: string): Promise<Refusal | undefined> {
  using active = await openActive(root);
  if (!active || await headOf(root) !== active.feature.branch) return undefined;
  // The harness itself is committing a task.
  if (active.feature.facts().progress.taskCommits.owed[0] && await active.feature.isLeased()) {
    return undefined;
  }
  // `complete` holds the lease while it commits, and judges the result itself.
  return unreviewed(active) ?? (await active.feature.isLeased() ? undefined : await gateTree(active, []));
}

function unreviewed({ feature }: Active): Refusal | undefined {
  const facts = feature.facts();
  const early = commitGate(facts, facts.progress.accepted);
  return early &&
    { ...early, rule: "commit", next: hint`${RUN.next}, until it says that the change is ready` };
}

/** What the commands do to the index, the commit's own options included. Undefined if that is not plain. */
function stagingOf(before: ReadCommand[], commit: GitCall): Staging[] | undefined {
  const { flags, paths } = commitOptions(commit.args);
  const adds = before.flatMap(({ git, outputs }) => git?.verb === "add" && outputs.length === 0 ? [git] : []);
  const isPlain = ({ dir, isRedirected }: GitCall): boolean => dir !== undefined && !isRedirected;
  const areKnown = adds.flatMap(({ args }) => args).every(({ isKnown }) => isKnown);
  if (adds.length < before.length || ![...adds, commit].every(isPlain) || !areKnown) return undefined;
  // A commit of named paths would leave the chain out.
  if (paths.length > 0 || UNFORESEEABLE.some((flag) => flags.has(flag))) return undefined;
  const staging = adds.map((
    { dir = "", args },
  ): Staging => [dir, ["add", ...args.map(({ value }) => value)]]);
  const { dir = "" } = commit;
  if (flags.has("-a") || flags.has("--all")) staging.push([dir, ["add", "--update"]]);
  return staging;
}

async function gateTree(active: Active, staging: Staging[]): Promise<Refusal | undefined> {
  const { feature, binding: { root } } = active;
  const facts = feature.facts();
  const differing = async (tree: string): Promise<string> =>
    oneLine(pathsOf(await feature.snapshots.changes(facts.progress.accepted, tree)).join(", "), 300);
  const [head, staged] = await Promise.all([headOf(root), stagedTree(active, staging)]);
  if (head !== feature.branch) {
    return refusal(`${head} is checked out, not ${feature.branch}`, RUN.use(feature.id));
  }
  // If everything is staged and that is what was reviewed, so are the working files.
  const isWhole = staging.some(([, args]) => /^add (?:-A|--all)$/.test(args.join(" "))) &&
    !commitGate(facts, staged);
  const files = isWhole ? staged : await (await active.checkout()).snapshot();
  if (commitGate(facts, files)) {
    return refusal(
      `Changed since the review: ${await differing(files)}`,
      hint`${RUN.next}, which checks and reviews it again`,
    );
  }
  if (commitGate(facts, staged)) {
    return refusal(`The commit would differ from the reviewed change in: ${await differing(staged)}`);
  }
  // The record is in info/exclude, so `git add` passes it by.
  const input = joinNul(await seal(feature, staged, root));
  await git(root, ["update-index", "--add", "-z", "--stdin"], { input });
  return undefined;
}

/** Rehearses the staging on a copy of the index. */
async function stagedTree({ feature, binding: { root } }: Active, staging: Staging[]): Promise<string> {
  const { snapshots } = feature;
  const index = join(inPlaceDir(feature.dir), "rehearsal");
  copyIndex(await gitPath(root, "index"), index);
  try {
    for (const [cwd, args] of staging) {
      await snapshots.git(["--no-literal-pathspecs", ...args], { cwd, index });
    }
    const tree = await snapshots.git(["write-tree"], { index });
    return tree === feature.facts().progress.accepted
      ? tree
      : await snapshots.treeWithout(tree, feature.ownPaths);
  } finally {
    remove(index);
  }
}

function refusal(evidence: string, next = COMPLETE): Refusal {
  return { rule: "commit", evidence, next };
}
