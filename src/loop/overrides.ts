// What flags change for one run. None touches the config that an approval signs, so none makes it lapse.
import type { CastFlags } from "../agents/casting.ts";
import type { Facts } from "../core/facts.ts";
import { nextSteps, type Stage, TRACKS } from "../core/next_step.ts";
import type { Feature } from "../pipeline/feature.ts";
import { currentUser } from "../pipeline/project.ts";

export interface Overrides extends CastFlags {
  /** Attempts at one task, in place of `retries`. */
  maxReviewAttempts?: number;
  /** Seconds for one call, in place of `loop.agent_timeout`. */
  timeout?: number;
  /** The last stage to run. */
  until?: Stage;
}

/** The longest track holds the stages of the others, in the same order. */
export const STAGE_ORDER: readonly Stage[] = Object.values<readonly Stage[]>(TRACKS)
  .reduce((longest, track) => track.length > longest.length ? track : longest);

export function comesAfter(stage: string, until: Stage | undefined): boolean {
  return until !== undefined && STAGE_ORDER.findIndex((name) => name === stage) > STAGE_ORDER.indexOf(until);
}

export function isPastUntil(facts: Facts, { until }: Overrides): boolean {
  return until !== undefined && comesAfter(nextSteps(facts).stage, until);
}

/** The facts as the breaker is to see them. A class of failure that gets no retry still gets none. */
export function withAttemptLimit(facts: Facts, { maxReviewAttempts }: Overrides): Facts {
  if (maxReviewAttempts === undefined) return facts;
  const retries = Object.entries(facts.config.retries)
    .map(([name, count]) => [name, count > 0 ? maxReviewAttempts - 1 : 0]);
  return { ...facts, config: { ...facts.config, retries: Object.fromEntries(retries) } };
}

/** Puts each setting that departs from what was approved into a feature's journal, once a run. */
export class Departures {
  readonly #recorded = new Set<string>();

  constructor(private readonly overrides: Overrides) {}

  /** Called before each call, since only then is the provider known. */
  record(feature: Feature, provider: string): void {
    const { maxReviewAttempts } = this.overrides;
    const autoMode = `ALLOW_AUTO_MODE_${provider.toUpperCase()}`;
    const isBuiltIn = !Object.hasOwn(feature.project.config.providers, provider);
    const settings = [
      ...isBuiltIn && Deno.env.get(autoMode) === "1" ? [`${autoMode}=1`] : [],
      ...maxReviewAttempts ? [`--max-review-attempts ${maxReviewAttempts}`] : [],
    ];
    for (const setting of settings) {
      const key = `${feature.id} ${setting}`;
      if (!this.#recorded.has(key)) feature.record({ type: "overridden", by: currentUser(), setting });
      this.#recorded.add(key);
    }
  }
}
