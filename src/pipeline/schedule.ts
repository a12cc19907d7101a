import { plannedTasks } from "../core/facts.ts";
import { buildTaskGraph } from "../core/schedule.ts";
import type { Feature } from "./feature.ts";

/** Computes and records the task graph of the plan as it stands. */
export function schedule(feature: Feature): Promise<void> {
  const facts = feature.facts();
  const graph = buildTaskGraph(plannedTasks(facts), {
    plan_sha256: facts.signature.plan ?? "",
    graphify_version: "none",
    dependency_depth: facts.config.dependency_depth,
  });
  feature.record({ type: "scheduled", graph });
  return Promise.resolve();
}
