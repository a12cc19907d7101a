// Reads features as traces.
import { HarnessError } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import type { Trace } from "../../views/traces/span.ts";
import { traceOf } from "../../views/traces/trace.ts";
import { featureIds, readFeature } from "../catalog.ts";
import { Feature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";

interface Traced {
  trace: Trace;
  facts: Facts;
  entries: readonly Entry[];
}

/** The trace of the feature with this id, or else those of the client session with this id. */
export async function findTraces(project: Project, id: string): Promise<Trace[]> {
  const known = await featureIds(project);
  const inSession: string[] = [];
  for (const each of known.includes(id) ? [] : known) {
    const entries = await readFeature(project, each).then((feature) => feature.entries(), () => []);
    if (entries.some((entry) => "session" in entry && entry.session === id)) inSession.push(each);
  }
  const ids = inSession.length > 0 ? inSession : [id];
  return await Promise.all(ids.map(async (each) => (await readTrace(project, each)).trace));
}

export async function readTrace(project: Project, id: string): Promise<Traced> {
  const feature = await readFeature(project, id);
  return traceFrom(feature, await feature.isLeased());
}

export function traceFrom(feature: Feature, isRunning: boolean): Traced {
  const [{ id }, facts, entries] = [feature, feature.facts(), feature.entries()];
  if (!feature.exists && !entries.some(({ type }) => type === "sealed")) {
    throw new HarnessError("refusal", `Feature ${id} has no trace, since this program has not run it`, {
      hint: `See: agent-harness status ${id}`,
    });
  }
  return {
    trace: traceOf(facts, entries, !isRunning && facts.progress.closed !== undefined),
    facts,
    entries,
  };
}
