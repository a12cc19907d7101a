// What a run would do first with each pending feature. Nothing is taken or written.
import { predecessorGone } from "../../core/asks/hold_ups.ts";
import type { Facts } from "../../core/facts.ts";
import { type Next, nextSteps } from "../../core/next_step.ts";
import { readFacts } from "../catalog.ts";
import { openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { awaitedFeature } from "../feature/summary.ts";
import { pendingIds } from "./intake.ts";
import { isPastUntil, type Overrides } from "../calls/overrides.ts";

export interface Forecast extends Next {
  feature: string;
  /** Why the run would start none of its steps. */
  held?: string;
}

export async function forecast(
  project: Project,
  options: Overrides & { once?: boolean },
): Promise<Forecast[]> {
  const forecasts: Forecast[] = [];
  for (const id of await pendingIds(project)) {
    const facts = await readFacts(project, id);
    facts.progress.sinceResume.attemptLimit = options.maxReviewAttempts ??
      facts.progress.sinceResume.attemptLimit;
    const next = { feature: id, ...nextSteps(facts), ...await obstacleTo(project, facts, options) };
    forecasts.push(next);
    if (options.once && !next.held) break;
  }
  return forecasts;
}

async function obstacleTo(project: Project, facts: Facts, overrides: Overrides): Promise<Partial<Forecast>> {
  const feature = await openFeature(project, facts.id);
  if (await feature.isLeased()) return held("another process is running it");
  const checkout = feature.exists && feature.activeIn;
  if (checkout) return held(`it is active in ${checkout}`);
  const other = awaitedFeature(facts);
  if (other) {
    const { closed } = (await readFacts(project, other)).progress;
    if (!closed) return held(`it waits for ${other}`);
    if (closed.type !== "committed") {
      return { steps: [{ kind: "park", park: predecessorGone(facts, other) }] };
    }
  }
  return isPastUntil(facts, overrides) ? held("it has come as far as --until") : {};
}

function held(reason: string): Partial<Forecast> {
  return { steps: [], held: reason };
}
