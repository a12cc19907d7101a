// One leased feature, and those of its steps that are running.
import { warningsOf } from "../../core/breaker.ts";
import { INTEGRATION } from "../../core/chain.ts";
import { isApproved } from "../../core/facts.ts";
import { nextSteps } from "../../core/next_step.ts";
import type { Progress } from "../../core/progress.ts";
import { isAgentStep, type Step } from "../../core/stages/stage.ts";
import type { Feature } from "../feature/feature.ts";
import { perform } from "../perform.ts";
import type { ClonePool } from "../workspaces/pool.ts";
import { runAgentStep } from "../calls/agent_step.ts";
import type { Claim } from "./intake.ts";
import { isPastUntil } from "../calls/overrides.ts";
import type { RunContext } from "../calls/run_context.ts";

const WHOLE_FEATURE = "";
/** No task has a space in its id. */
const TESTER = "the tester";

export class FeatureRun implements AsyncDisposable {
  readonly feature: Feature;
  /** What went wrong outside the feature. Its other steps may finish, and no new one starts. */
  trouble: unknown;
  readonly #lease: Claim["lease"];
  readonly #approvalAtStart: Progress["approval"];
  readonly #running = new Set<string>();
  readonly #closed = new AbortController();
  /** Ends the agents that were started before a person's last note. */
  #revised = new AbortController();
  #revisions: number;
  readonly #warned = new Set<string>();

  constructor({ feature, lease }: Claim, private readonly context: RunContext) {
    this.feature = feature;
    this.#lease = lease;
    this.#revisions = feature.facts().progress.revisions.length;
    this.#approvalAtStart = feature.facts().progress.approval;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  get isPastUntil(): boolean {
    return isPastUntil(this.feature.facts(), this.context.overrides);
  }

  /** The steps that could start beside those that are running. Ends those if a person has closed the feature. */
  async startable(): Promise<Step[]> {
    this.#lease.lost?.throwIfAborted();
    const facts = (await this.feature.refresh()).facts();
    if (facts.progress.closed?.type === "abandoned") this.#closed.abort();
    if (facts.progress.revisions.length > this.#revisions) {
      this.#revised.abort();
      [this.#revised, this.#revisions] = [new AbortController(), facts.progress.revisions.length];
    }
    if (this.trouble || facts.progress.parked || this.#running.has(WHOLE_FEATURE)) return [];
    // What a person has just signed may be in a config that this run has not read. The next one reads it.
    const { approval } = facts.progress;
    if (approval !== this.#approvalAtStart && !approval?.auto && !isApproved(facts)) return [];
    if (isPastUntil(facts, this.context.overrides)) return [];
    return nextSteps(facts).steps.filter((step) =>
      laneOf(step) === WHOLE_FEATURE ? this.isIdle : !this.#running.has(laneOf(step))
    );
  }

  /** Rejects only with what is not the result of an abort. */
  async run(step: Step, clones: ClonePool, stop: AbortSignal): Promise<void> {
    const { feature, context } = this;
    const lane = laneOf(step);
    const signal = AbortSignal.any([
      stop,
      this.#closed.signal,
      ...this.#lease.lost ? [this.#lease.lost] : [],
      ...isAgentStep(step) ? [this.#revised.signal] : [],
    ]);
    const workspaces = { clones, signal };
    this.#running.add(lane);
    try {
      if (step.kind === "commit") await context.trail?.addToChain(feature);
      await (isAgentStep(step)
        ? runAgentStep(feature, step, workspaces, context)
        : perform(feature, step, workspaces));
      if (isAgentStep(step)) await this.#warn();
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#running.delete(lane);
    }
  }

  /** Each kind of warning is given once; its figures move with every call. */
  async #warn(): Promise<void> {
    for (const [kind, message] of warningsOf(this.feature.facts())) {
      if (!this.#warned.has(kind)) await this.feature.record({ type: "warned", message });
      this.#warned.add(kind);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#lease[Symbol.asyncDispose]();
  }
}

/** Steps in different lanes may run side by side, except that the whole feature's lane is exclusive. */
function laneOf(step: Step): string {
  if (step.kind === "test") return TESTER;
  return "task" in step && step.task && step.task !== INTEGRATION ? step.task : WHOLE_FEATURE;
}
