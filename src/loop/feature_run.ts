// One leased feature, and those of its steps that are running.
import { warningsOf } from "../core/breaker.ts";
import { INTEGRATION } from "../core/chain.ts";
import { isApproved } from "../core/facts.ts";
import { isAgentStep, nextSteps, type Step } from "../core/next_step.ts";
import type { Progress } from "../core/progress.ts";
import type { Feature } from "../pipeline/feature.ts";
import { perform } from "../pipeline/perform.ts";
import type { ClonePool } from "../pipeline/workspaces/pool.ts";
import { type Night, runAgentStep } from "./agent_step.ts";
import type { Claim } from "./intake.ts";
import { isPastUntil } from "./overrides.ts";

const WHOLE_FEATURE = "";

export class FeatureRun implements Disposable {
  readonly feature: Feature;
  /** What went wrong outside the feature. Its other steps may finish, and no new one starts. */
  trouble: unknown;
  readonly #lease: Disposable;
  readonly #approvalAtStart: Progress["approval"];
  readonly #running = new Set<string>();
  readonly #closed = new AbortController();
  readonly #warned = new Set<string>();

  constructor({ feature, lease }: Claim, private readonly night: Night) {
    this.feature = feature;
    this.#lease = lease;
    this.#approvalAtStart = feature.facts().progress.approval;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  get isPastUntil(): boolean {
    return isPastUntil(this.feature.facts(), this.night.overrides);
  }

  /** The steps that could start beside those that are running. Ends those if a person has closed the feature. */
  startable(): Step[] {
    const facts = this.feature.facts();
    if (facts.progress.closed?.type === "abandoned") this.#closed.abort();
    if (this.trouble || facts.progress.parked || this.#running.has(WHOLE_FEATURE)) return [];
    // What a person has just signed may be in a config that this run has not read. The next one reads it.
    const { approval } = facts.progress;
    if (approval !== this.#approvalAtStart && !approval?.auto && !isApproved(facts)) return [];
    if (isPastUntil(facts, this.night.overrides)) return [];
    return nextSteps(facts).steps.filter((step) =>
      laneOf(step) === WHOLE_FEATURE ? this.isIdle : !this.#running.has(laneOf(step))
    );
  }

  /** Rejects only with what is not the result of an abort. */
  async run(step: Step, clones: ClonePool, stop: AbortSignal): Promise<void> {
    const { feature, night } = this;
    const lane = laneOf(step);
    const signal = AbortSignal.any([stop, this.#closed.signal]);
    const surroundings = { clones, signal };
    this.#running.add(lane);
    try {
      if (step.kind === "commit") await night.trail.addToChain(feature);
      await (isAgentStep(step)
        ? runAgentStep(feature, step, surroundings, night)
        : perform(feature, step, surroundings));
      if (isAgentStep(step)) this.#warn();
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#running.delete(lane);
    }
  }

  /** Each kind of warning is given once; its figures move with every call. */
  #warn(): void {
    for (const message of warningsOf(this.feature.facts())) {
      const kind = message.replace(/:.*/, "");
      if (!this.#warned.has(kind)) this.feature.record({ type: "warned", message });
      this.#warned.add(kind);
    }
  }

  [Symbol.dispose](): void {
    this.#lease[Symbol.dispose]();
  }
}

/** Steps in different lanes may run side by side, except that the whole feature's lane is exclusive. */
function laneOf(step: Step): string {
  return "task" in step && step.task && step.task !== INTEGRATION ? step.task : WHOLE_FEATURE;
}
