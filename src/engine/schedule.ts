import { plannedTasks } from "../core/facts.ts";
import { buildTaskGraph } from "../core/schedule.ts";
import { reachOf } from "../tools/graph/reach.ts";
import { graphOfBase } from "./code_graph.ts";
import type { Feature } from "./feature/feature.ts";

/** Computes and records the task graph of the plan as it stands. */
export async function schedule(feature: Feature): Promise<void> {
  const facts = feature.facts();
  const [tasks, depth] = [plannedTasks(facts), facts.config.dependency_depth];
  const code = depth > 0 && facts.progress.opened.track !== "quick"
    ? await graphOfBase(feature, facts)
    : undefined;
  const source = {
    plan_sha256: facts.signature.plan ?? "",
    graphify_version: code?.graphifyVersion ?? "none",
    dependency_depth: depth,
  };
  await feature.record({
    type: "scheduled",
    graph: buildTaskGraph(tasks, source, code && reachOf(code, tasks, depth)),
  });
}
