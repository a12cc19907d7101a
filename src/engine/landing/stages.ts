// The stages of a landing. Each passes or throws a refusal, and the branch moves in the last.
import { currentUser } from "../feature/project.ts";
import { isOn, type Route } from "./route.ts";
import { HarnessError } from "../../core/error.ts";
import type { CheckResult } from "../../core/events.ts";
import { makeCommits } from "./commits.ts";
import { checkTogether } from "./check.ts";
import { assertCurrent, assertPredecessorLanded, assertSameChange, merge } from "./merge.ts";
import type { Batch, Candidate, Style } from "./batch.ts";

/** These run for each feature in turn. */
const ALONE: ((candidate: Candidate, batch: Batch) => Promise<void>)[] = [
  assertCurrent,
  assertPredecessorLanded,
  merge,
  assertSameChange,
];

/** These run once for all that are left. */
const TOGETHER: ((batch: Batch) => Promise<void>)[] = [checkTogether, makeCommits, advance];

export interface Arrival {
  how: "already" | "fast-forward" | Style;
  commit: string;
  version: string | null;
  checks: CheckResult[];
}

/** By feature. They are tried together, and split up only on a failure. */
export async function runStages(
  routes: Route[],
  options: Pick<Batch, "branch" | "style" | "onProgress">,
  results = new Map<string, Arrival | HarnessError>(),
): Promise<typeof results> {
  const tip = await options.branch.tip();
  const batch: Batch = { ...options, tip, candidates: [], checks: [], commits: [] };
  const { candidates } = batch;
  for (const route of routes) {
    const under = candidates.at(-1)?.tree ?? tip;
    const version = route.feature.facts().progress.version?.version ?? null;
    const candidate = { ...route, under, tree: under, version };
    const result = await isOn(route, tip)
      ? await arrive({ ...candidate, tree: tip }, { how: "already", commit: tip, version, checks: [] })
      : await firstRefusal(ALONE, candidate, batch);
    if (result) results.set(route.feature.id, result);
    else candidates.push(candidate);
  }

  const [first, second] = candidates;
  const refusal = first && await firstRefusal(TOGETHER, batch);
  if (refusal && second) {
    const half = Math.ceil(candidates.length / 2);
    await runStages(candidates.slice(0, half), options, results);
    return await runStages(candidates.slice(half), options, results);
  }
  if (refusal) return results.set(first.feature.id, refusal);
  for (const [index, made] of batch.commits.entries()) {
    const candidate = candidates[index];
    if (!candidate) continue;
    results.set(
      candidate.feature.id,
      await arrive(candidate, { ...made, version: candidate.version, checks: batch.checks }),
    );
  }
  return results;
}

async function firstRefusal<Args extends unknown[]>(
  stages: ((...args: Args) => Promise<void>)[],
  ...args: Args
): Promise<HarnessError | undefined> {
  try {
    for (const stage of stages) await stage(...args);
    return undefined;
  } catch (error) {
    if (error instanceof HarnessError && error.kind === "refusal") return error;
    throw error;
  }
}

async function advance({ branch, tip, candidates, commits }: Batch): Promise<void> {
  for (const candidate of candidates) await assertCurrent(candidate);
  const again = `agent-harness land ${candidates.map(({ feature }) => feature.id).join(" ")}`;
  await branch.advance(tip, commits.at(-1)?.commit ?? tip, again);
}

/** Also for one that was there already, since a kill may have come between the branch's move and this. */
async function arrive({ feature, onto, tree: changeset }: Candidate, arrival: Arrival): Promise<Arrival> {
  const { how, commit, version, checks: results } = arrival;
  if (how !== "already" || feature.facts().progress.landed?.onto !== onto) {
    await feature.record({
      type: "landed",
      by: currentUser(feature.project),
      onto,
      commit,
      changeset,
      version,
      results,
    });
  }
  return arrival;
}
