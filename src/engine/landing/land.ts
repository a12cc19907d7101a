// Lands features one after another on their moving base. One that cannot land is left, and the others go on.
import type { Ask } from "../../core/asks/ask.ts";
import { HarnessError } from "../../core/error.ts";
import type { Facts } from "../../core/facts.ts";
import { commitOf, unlandedCommit } from "../../core/progress.ts";
import { currentBranch, isAncestor } from "../../exec/git/commit.ts";
import type { Landing } from "../../views/text/landing.ts";
import { featureIds, readFeature, takeFeature } from "../catalog.ts";
import type { Feature } from "../feature/feature.ts";
import { awaitLandingTurn } from "../feature/lease.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { syncQueue } from "../feature/queue.ts";
import { readSummaries } from "../status.ts";
import { Obstacle, type Style } from "./batch.ts";
import { Branch } from "./branch.ts";
import { release } from "./release.ts";
import { mend } from "./reopen.ts";
import { destinationOf, isOn, type Route, routeFor } from "./route.ts";
import { runStages } from "./stages.ts";

export interface Landings {
  landings: Landing[];
  /** With `bump`, for each branch: the new version, or why there is none. */
  releases: { onto: string; version: string | null; skipped?: string }[];
}

export interface LandOptions {
  onto?: string;
  style?: Style;
  bump?: boolean;
  /** These narrow `all`. */
  among?: string[];
  isWanted?(facts: Facts): boolean;
  /** Gets a reopened feature committed again, if it can. Without this none is reopened, and no agent is paid. */
  repair?(id: string): Promise<void>;
  signal: AbortSignal;
  onProgress?(message: string): void;
}

/** `all` is every feature that is committed here and has neither landed nor been taken back. */
export async function land(
  project: Project,
  wanted: string[] | "all",
  options: LandOptions,
): Promise<Landings> {
  await using turn = await awaitLandingTurn(project, options.signal);
  project = turn.project;
  const result: Landings = { landings: [], releases: [] };
  const routes: Route[] = [];
  const ids = wanted === "all"
    ? await waitingToLand(project, options.isWanted, {
      orUnderRepair: !options.isWanted,
      among: options.among,
    })
    : new Set(wanted);
  for (const id of ids) {
    try {
      const feature = await takeFeature(project, id);
      if (options.repair && isUnderRepair(feature.facts())) {
        await syncQueue(feature);
        await options.repair(id);
        options.signal.throwIfAborted();
      }
      routes.push(await routeFor(await feature.refresh(), options.onto));
    } catch (error) {
      if (wanted !== "all" || !(error instanceof HarnessError)) throw error;
      result.landings.push(left(id, options.onto ?? "", error));
    }
  }
  const lines = Map.groupBy(afterPredecessors(routes), ({ onto }) => onto);
  if (options.bump && lines.size === 0) {
    lines.set(options.onto ?? await currentBranch(project.repository.root) ?? "", []);
  }
  for (const [name, line] of lines) {
    using branch = new Branch(project, name, options.signal);
    result.landings.push(...await landOn(branch, line, options));
    if (options.bump) result.releases.push({ onto: name, ...await release(branch) });
  }
  return result;
}

/** For a feature that was merged somewhere else, such as on GitHub. */
export async function markLanded(
  feature: Feature,
  onto: string,
  commit: string,
  by = currentUser(feature.project),
): Promise<void> {
  await feature.update(({ progress }) =>
    progress.landed
      ? []
      : [{ type: "landed", by, onto, commit, changeset: progress.accepted, version: null, results: [] }]
  );
}

async function landOn(
  branch: Branch,
  routes: Route[],
  { style = "merge", repair, onProgress, signal }: LandOptions,
): Promise<Landing[]> {
  const options = { branch, style, onProgress };
  const results = await runStages(routes, options);
  const landings: Landing[] = [];
  for (const route of routes) {
    const { feature, feature: { id } } = route;
    // What was in its way may since have landed, or not.
    if (results.get(id) instanceof HarnessError && routes.length > 1) {
      await runStages([route], options, results);
    }
    const obstacle = results.get(id);
    if (obstacle instanceof Obstacle && obstacle.repair && repair) {
      onProgress?.(`Reopening ${id} on the new ${branch.name}`);
      await mend(feature, branch.name, obstacle.repair, signal);
      await repair(id);
      signal.throwIfAborted();
      const { progress } = (await feature.refresh()).facts();
      if (commitOf(progress)) await runStages([await routeFor(feature, branch.name)], options, results);
      else results.set(id, unmended(route, progress.parked?.park));
    }
    const result = results.get(id);
    if (result instanceof HarnessError) landings.push(left(id, branch.name, result));
    else if (result) landings.push({ feature: id, onto: branch.name, ...result });
  }
  return landings;
}

function unmended({ feature: { id }, onto }: Route, ask: Ask | undefined): Obstacle {
  return new Obstacle(
    `${id} was reopened to fit ${onto}, and ${ask ? `has parked: ${ask.question}` : "is not mended yet"}`,
    ask?.next ?? `agent-harness loop, then agent-harness land ${id}`,
  );
}

export async function waitingToLand(
  project: Project,
  isWanted = (_: Facts): boolean => true,
  { orUnderRepair, among }: { orUnderRepair?: boolean; among?: string[] } = {},
): Promise<string[]> {
  const ids: string[] = [];
  const { summaries } = await readSummaries(project, among ?? await featureIds(project));
  for (const { status, status: { id } } of summaries) {
    if (status.commit ? status.landed : !orUnderRepair) continue;
    const feature = await readFeature(project, id).catch(() => undefined);
    if (orUnderRepair && feature && isUnderRepair(feature.facts())) ids.push(id);
    const commit = feature?.exists && unlandedCommit(feature.facts().progress);
    if (!commit || !isWanted(feature.facts())) continue;
    // One that a person has merged is not brought back if they have since reverted it.
    const onto = await destinationOf(project, feature.facts());
    const isReverted = await isAncestor(feature.home, commit, onto) && !await isOn({ feature, commit }, onto);
    if (!isReverted) ids.push(id);
  }
  return ids;
}

/** An earlier landing reopened it, and was stopped before it was mended. */
function isUnderRepair({ progress: { reopened, closed, parked, pullRequest } }: Facts): boolean {
  return !!reopened?.onto && !closed && !parked && !pullRequest?.url;
}

function afterPredecessors(routes: Route[]): Route[] {
  const withEarlier = (route: Route): Route[] => {
    const earlier = routes.find(({ feature }) => feature.id === route.feature.facts().progress.opened.after);
    return [...earlier ? withEarlier(earlier) : [], route];
  };
  return [...new Set(routes.flatMap(withEarlier))];
}

function left(feature: string, onto: string, { message, hint }: HarnessError): Landing {
  return { feature, onto, how: "left", commit: null, version: null, checks: [], reason: message, hint };
}
