// The task graph: which tasks must wait for which, and why. The same plan always gives the same graph.
import { z } from "zod";
import type { Task } from "./chain.ts";
import { covers, overlap, withLockfiles } from "./footprint.ts";
import { compareText } from "./text.ts";

const names = z.array(z.string());

export const taskGraphSchema = z.object({
  generated_from: z.object({
    plan_sha256: z.string(),
    graphify_version: z.string(),
    dependency_depth: z.number(),
  }),
  tasks: z.array(z.object({
    id: z.string(),
    agent: z.string().nullable(),
    footprint: names,
    expanded_footprint: names,
    produces: names,
    consumes: names,
  })),
  edges: z.array(z.object({ from: z.string(), to: z.string(), reason: z.string() })),
  /** Task ids in an order that respects every edge, as close to the plan's as contracts allow. */
  order: names,
});

export type TaskGraph = z.infer<typeof taskGraphSchema>;
export type Edge = TaskGraph["edges"][number];
type Node = TaskGraph["tasks"][number];

/** What the code graph says of one task: the files that depend on its footprint, nearest first. */
export interface Reach {
  dependents: string[];
  /** Those that so much runs through that sharing them says nothing. */
  hubs: ReadonlySet<string>;
}

/** A longer list would only weigh down the journal. Edges are drawn from the whole of it. */
const LISTED_DEPENDENTS = 200;

/** Expects tasks that `planProblems` accepts. `reach` is by task id. */
export function buildTaskGraph(
  tasks: readonly Task[],
  source: TaskGraph["generated_from"],
  reach: ReadonlyMap<string, Reach> = new Map(),
): TaskGraph {
  const dependentsOf = (id: string): string[] => reach.get(id)?.dependents ?? [];
  const nodes = orderByContracts(tasks).ordered.map((task) => ({
    id: task.id,
    agent: task.agent,
    footprint: task.footprint.toSorted(),
    expanded_footprint: [...task.footprint, ...dependentsOf(task.id).slice(0, LISTED_DEPENDENTS)].sort(),
    produces: task.produces.toSorted(),
    consumes: task.consumes.toSorted(),
  }));
  const writable = nodes.map((node) => withLockfiles(node.footprint));
  const produced = nodes.map((node) => new Set(node.produces));
  const telling = nodes.map(({ id }) =>
    new Set(dependentsOf(id)).difference(reach.get(id)?.hubs ?? new Set())
  );
  const clash = (earlier: number, later: number, from: Node, to: Node): string | undefined => {
    const shared = overlap(writable[earlier] ?? [], writable[later] ?? []);
    if (shared) return `overlap: ${shared}`;
    // One task changes a file that depends on the other's, or a third file depends on both.
    const dependent = dependentsOf(from.id).find((path) => covers(to.footprint, path)) ??
      dependentsOf(to.id).find((path) => covers(from.footprint, path)) ??
      telling[earlier]?.values().find((path) => telling[later]?.has(path));
    return dependent && `shared_dependent: ${dependent}`;
  };
  // Every edge points forwards in one order, so overlaps can never close a cycle.
  const edges: Edge[] = [];
  const ancestors: Set<number>[] = [];
  for (const [later, to] of nodes.entries()) {
    let awaited = new Set<number>();
    // Nearest first, and none that other edges imply: tasks that all share a file make a chain.
    for (const [earlier, from] of [...nodes.slice(0, later).entries()].reverse()) {
      const contract = to.consumes.findLast((name) => produced[earlier]?.has(name));
      const reason = contract
        ? `contract: ${contract}`
        : !awaited.has(earlier) && clash(earlier, later, from, to);
      if (!reason) continue;
      edges.push({ from: from.id, to: to.id, reason });
      if (!awaited.has(earlier)) awaited = awaited.union(ancestors[earlier] ?? awaited).add(earlier);
    }
    ancestors.push(awaited);
  }
  return {
    generated_from: source,
    tasks: nodes.toSorted((a, b) => compareText(a.id, b.id)),
    edges: edges.sort((a, b) => compareText(a.from, b.from) || compareText(a.to, b.to)),
    order: nodes.map((node) => node.id),
  };
}

const incoming = new WeakMap<TaskGraph, Map<string, Edge[]>>();

/** The nearest unfinished tasks ahead of this one. It looks past a finished one, whose own may have been reopened. */
export function awaitedBy(graph: TaskGraph, id: string, isDone: (id: string) => boolean): string[] {
  const edgesTo = incoming.get(graph) ?? Map.groupBy(graph.edges, ({ to }) => to);
  incoming.set(graph, edgesTo);
  const seen = new Set([id]);
  for (const task of seen) {
    if (task === id || isDone(task)) { for (const { from } of edgesTo.get(task) ?? []) seen.add(from); }
  }
  return [...seen].filter((task) => task !== id && !isDone(task));
}

/** Plan order, except that a producer comes before its consumers. `cycle` is set if that cannot be. */
export function orderByContracts(tasks: readonly Task[]): { ordered: Task[]; cycle?: Task[] } {
  const ordered = new Set<Task>();
  const produced = new Map(tasks.map((task) => [task, new Set(task.produces)]));
  const visit = (task: Task, path: Task[]): Task[] | undefined => {
    if (ordered.has(task)) return undefined;
    if (path.includes(task)) return path.slice(path.indexOf(task));
    const consumed = new Set(task.consumes);
    for (const [producer, names] of produced) {
      if (producer === task || names.isDisjointFrom(consumed)) continue;
      const cycle = visit(producer, [...path, task]);
      if (cycle) return cycle;
    }
    ordered.add(task);
    return undefined;
  };
  for (const task of tasks) {
    const cycle = visit(task, []);
    if (cycle) return { ordered: [...ordered], cycle };
  }
  return { ordered: [...ordered] };
}
