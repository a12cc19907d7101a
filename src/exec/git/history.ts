// The commits that a revision or a range stands for.
import { FEATURE_TRAILER, RELEASE_TRAILER, TASK_TRAILER, UNDO_TRAILER } from "../../core/commit_message.ts";
import { HarnessError } from "../../core/error.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import { oneLine } from "../../core/text.ts";
import { askGit, git, splitNul } from "./git.ts";

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  /** Those that its trailers name. */
  features: string[];
  /** Set for the commit of a single task. */
  task?: string;
  isRelease: boolean;
  /** The feature that it takes back. */
  undoes?: string;
}

/** Oldest first. A merge stands for itself and all that it brought in, and `a...b` is read as `a..b`. */
export async function commitsIn(
  cwd: string,
  revision: string,
): Promise<{ commits: Commit[]; start?: string }> {
  const [from = "", to] = revision.split(/\.{2,3}/);
  const tip = await resolve(cwd, to ?? from);
  const [alone] = await log(cwd, ["-1", tip]);
  if (to === undefined && alone && (alone.parents.length < 2 || alone.features.length > 0)) {
    return { commits: [alone] };
  }
  const start = to === undefined ? alone?.parents[0] : await resolve(cwd, from);
  const commits = await log(cwd, [`${start}..${tip}`]);
  if (commits.length > 0) return { commits, start };
  throw new HarnessError("usage", `The range ${revision} holds no commit`, {
    hint: "Write it as <base>..<branch>",
  });
}

/** The unbroken line of such commits that leads up to `last`, oldest first. A merge ends it. */
export async function stepsBefore(
  cwd: string,
  last: Commit,
  isStep: (commit: Commit) => Promise<boolean>,
): Promise<Commit[]> {
  const series: Commit[] = [];
  for (let parent = last.parents.at(-1); parent; [parent] = series[0]?.parents ?? []) {
    const [commit] = await log(cwd, ["-1", parent]);
    if (!commit || commit.parents.length > 1 || !await isStep(commit)) break;
    series.unshift(commit);
  }
  return series;
}

async function resolve(cwd: string, name: string): Promise<string> {
  const commit = await askGit(cwd, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${name || "HEAD"}^{commit}`,
  ]);
  if (commit) return commit;
  throw new HarnessError("usage", `"${oneLine(name)}" is not a commit in this clone`, {
    hint: "Name a branch or commit, such as feature/<id>; in CI, fetch the whole history",
  });
}

export async function log(cwd: string, selection: string[]): Promise<Commit[]> {
  const trailers = [TASK_TRAILER, RELEASE_TRAILER, UNDO_TRAILER, FEATURE_TRAILER]
    .map((key) => `%(trailers:key=${key},valueonly,unfold,separator=%x2C)`);
  const format = `--format=%H%n%P%n%s%n${trailers.join("%n")}`;
  const output = await git(cwd, [
    "log",
    "-z",
    "--topo-order",
    "--reverse",
    "--no-show-signature",
    format,
    ...selection,
    "--",
  ]);
  return splitNul(output).map((record) => {
    const [id = "", parents = "", subject = "", task, release, undoes = "", features = ""] = record.split(
      "\n",
    );
    return {
      id,
      parents: parents.split(" ").filter(Boolean),
      subject,
      task: task || undefined,
      features: features.split(",").filter(isFeatureId),
      isRelease: !!release,
      undoes: isFeatureId(undoes) ? undoes : undefined,
    };
  });
}
