// Learns from committed features how far a task's real cost is from the forecast, for the next budget.
import { join } from "node:path";
import { z } from "zod";
import { calibrationFrom, roundCost } from "../../core/budget.ts";
import type { Facts } from "../../core/facts.ts";
import { taskMetrics } from "../../views/metrics.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import { lock } from "../../exec/system/lock.ts";
import type { Project } from "./project.ts";

const REMEMBERED_TASKS = 50;

const samplesSchema = z.array(z.object({ feature: z.string(), ratio: z.number().positive() }));

/** The factor on every forecast. It is 1 until there is enough to go by. */
export function calibrationOf(project: Project): number {
  return calibrationFrom(readSamples(project).map(({ ratio }) => ratio));
}

/** Notes what one attempt at each task cost against its forecast. Noting a feature twice changes nothing. */
export function noteActuals(project: Project, facts: Facts): void {
  const samples = taskMetrics(facts)
    .filter(({ passed, spend }) => passed && spend.tokens > 0 && spend.unknown_tokens === 0)
    .map(({ spend, attempts, estimate }) => ({
      feature: facts.id,
      ratio: spend.tokens / attempts / Math.max(1, roundCost(estimate, facts.config.budgets)),
    }));
  if (samples.length === 0) return;
  using _held = lock(`${pathOf(project)}.lock`);
  const others = readSamples(project).filter(({ feature }) => feature !== facts.id);
  writeAtomic(pathOf(project), JSON.stringify([...others, ...samples].slice(-REMEMBERED_TASKS)));
}

function readSamples(project: Project): z.infer<typeof samplesSchema> {
  const text = readText(pathOf(project));
  try {
    return text ? samplesSchema.parse(JSON.parse(text)) : [];
  } catch {
    // It is only a cache of the journals, so a damaged one starts afresh.
    return [];
  }
}

function pathOf({ repository }: Project): string {
  return join(repository.stateDir, "actuals.json");
}
