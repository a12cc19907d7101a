// The commits that a revision or a range stands for.
import { FEATURE_TRAILER, TASK_TRAILER } from "../../core/commit_message.ts";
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
}

/** Oldest first. A merge stands for itself and all that it brought in, and `a...b` is read as `a..b`. */
export async function commitsIn(cwd: string, revision: string): Promise<Commit[]> {
  const [from = "", to] = revision.split(/\.{2,3}/);
  const tip = await resolve(cwd, to ?? from);
  const [alone] = await log(cwd, ["-1", tip]);
  if (to === undefined && alone && alone.parents.length < 2) return [alone];
  const commits = await log(cwd, [
    `${to === undefined ? alone?.parents[0] : await resolve(cwd, from)}..${tip}`,
  ]);
  if (commits.length > 0) return commits;
  throw new HarnessError("usage", `The range ${revision} holds no commit`, {
    hint: "Write it as <base>..<branch>",
  });
}

/** The commits of single tasks of these features that lead up to `last`, oldest first. */
export async function taskCommitsBefore(cwd: string, last: Commit, features: string[]): Promise<Commit[]> {
  const series: Commit[] = [];
  for (let [parent] = last.parents; parent; [parent] = series[0]?.parents ?? []) {
    const [commit] = await log(cwd, ["-1", parent]);
    if (
      !commit?.task || commit.parents.length !== 1 || !commit.features.some((id) => features.includes(id))
    ) break;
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

async function log(cwd: string, selection: string[]): Promise<Commit[]> {
  const format =
    `--format=%H%n%P%n%s%n%(trailers:key=${TASK_TRAILER},valueonly,separator=%x2C)%n%(trailers:key=${FEATURE_TRAILER},valueonly)`;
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
    const [id = "", parents = "", subject = "", task, ...trailers] = record.split("\n");
    return {
      id,
      parents: parents.split(" ").filter(Boolean),
      subject,
      task: task || undefined,
      features: trailers.filter(isFeatureId),
    };
  });
}
