// What flags change for one run. None touches the config that an approval signs, so none makes it lapse.
import type { CastFlags } from "../../agents/casting.ts";
import type { Facts } from "../../core/facts.ts";
import { nextSteps } from "../../core/next_step.ts";
import { type StageName, STAGES } from "../../core/stages/tracks.ts";
import type { Feature } from "../feature/feature.ts";
import { currentUser } from "../feature/project.ts";

export interface Overrides extends CastFlags {
  /** Attempts at one task, in place of `retries`. */
  maxReviewAttempts?: number;
  /** Seconds for one call, in place of `loop.agent_timeout`. */
  timeout?: number;
  /** The last stage to run. */
  until?: StageName;
}

const STAGE_ORDER = Object.keys(STAGES);

export function comesAfter(stage: string, until: StageName | undefined): boolean {
  return until !== undefined && STAGE_ORDER.indexOf(stage) > STAGE_ORDER.indexOf(until);
}

export function isPastUntil(facts: Facts, { until }: Overrides): boolean {
  return until !== undefined && comesAfter(nextSteps(facts).stage, until);
}

/** Puts each setting that departs from what was approved into a feature's journal. */
export class OverrideLog {
  readonly #unrestricted = new Set<string>();

  constructor(private readonly overrides: Overrides) {}

  /** The breaker reads the limit from the journal, so every front agrees on whether a task may go on. */
  async limitAttempts(feature: Feature): Promise<void> {
    const limit = this.overrides.maxReviewAttempts;
    if (!limit || limit === feature.facts().progress.sinceResume.attemptLimit) return;
    const setting = `--max-review-attempts ${limit}`;
    await feature.record({
      type: "overridden",
      by: currentUser(feature.project),
      setting,
      attempt_limit: limit,
    });
  }

  /** Called before each call, since only then is the provider known. */
  async record(feature: Feature, provider: string): Promise<void> {
    // A person may have requeued the feature since the run took it.
    await this.limitAttempts(feature);
    const variable = `ALLOW_AUTO_MODE_${provider.toUpperCase()}`;
    const key = `${feature.id} ${variable}`;
    const isBuiltIn = !Object.hasOwn(feature.project.config.providers, provider);
    if (!isBuiltIn || Deno.env.get(variable) !== "1" || this.#unrestricted.has(key)) return;
    await feature.record({ type: "overridden", by: currentUser(feature.project), setting: `${variable}=1` });
    this.#unrestricted.add(key);
  }
}
