// Expands each task's footprint through the graph, and tells the hubs from the dependents that matter.
import type { Task } from "../../core/chain.ts";
import type { Reach } from "../../core/schedule.ts";
import type { Graph } from "./graph.ts";

/** A file that imports this many others is wiring, as an index or an entry point is. */
const HUB_IMPORTS = 8;
/** So is one that most of a plan's tasks reach, if they are at least this many. */
const HUB_TASKS = 3;

export function reachOf(graph: Graph, tasks: readonly Task[], depth: number): Map<string, Reach> {
  const impacts = tasks.map(({ id, footprint }) => ({
    id,
    dependents: graph.impact(footprint, depth).dependents,
  }));
  const reachedBy = Map.groupBy(impacts.flatMap(({ dependents }) => dependents), ({ path }) => path);
  const isHub = (path: string): boolean => {
    const tasksReaching = reachedBy.get(path)?.length ?? 0;
    return (tasksReaching >= HUB_TASKS && tasksReaching * 2 > tasks.length) ||
      new Set(graph.edgesFrom(path).map(({ to }) => to)).size >= HUB_IMPORTS;
  };
  return new Map(impacts.map(({ id, dependents }) => {
    const hubs = new Set<string>();
    // Nearest first, so whatever lies behind a hub is met after it.
    for (const { path, through } of dependents) if (hubs.has(through) || isHub(path)) hubs.add(path);
    return [id, { dependents: dependents.map(({ path }) => path), hubs }];
  }));
}
