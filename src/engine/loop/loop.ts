// The headless front: asks each pending feature for its next steps and runs them, until none is left.
import { addAbortListener } from "node:events";
import { messageOf } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import { isFeatureId } from "../../core/feature_id.ts";
import type { Facts } from "../../core/facts.ts";
import { isAgentStep, type Step } from "../../core/stages/stage.ts";
import { plural } from "../../core/text.ts";
import { tidyUp } from "../closing.ts";
import { announceLoop } from "../presence.ts";
import { type Project, refreshConfig, runnerOf } from "../feature/project.ts";
import { readQueue, syncQueue } from "../feature/queue.ts";
import { ClonePool } from "../workspaces/pool.ts";
import { explained, isOutOfSpace } from "../../exec/system/failure.ts";
import { clearDeadSlots } from "../../exec/workspaces/slots.ts";
import { LeaseLost } from "../../store/store.ts";
import type { AuditTrail } from "../audit/audit_trail.ts";
import { type Fault, faultOf } from "./fault.ts";
import { FeatureRun } from "./feature_run.ts";
import type { FollowUps } from "./follow_ups.ts";
import { Halt } from "../calls/halt.ts";
import { claim, type Offer, offers, pendingIds, reconcileQueue } from "./intake.ts";
import type { Overrides } from "../calls/overrides.ts";
import { featureFault, machineFault, queueFault } from "./preflight.ts";
import { TeamSpend } from "./team_spend.ts";
import { Watcher, type WatchOptions } from "./watcher.ts";
import { type RunContext, runContext } from "../calls/run_context.ts";

export interface LoopOptions extends Overrides, WatchOptions {
  trail: AuditTrail;
  /** Stops after one feature. */
  once?: boolean;
  /** Takes no feature but this one. */
  only?: string;
  /** While these are busy, more work may yet come. */
  followUps?: FollowUps;
  /** Stays up until `signal`, and holds `maxCostUsd` for any 24 hours. */
  watch?: boolean;
  autoApprove?: boolean;
  /** How many steps may run at once. By default `loop.parallel`. */
  parallel?: number;
  onEntry?(entry: Entry, facts: Facts): void;
}

export interface LoopResult {
  /** The features that this run took, in order. */
  features: string[];
  ending: "finished" | "until" | "interrupted" | "max_cost" | "paused" | "halted";
  /** What halted the run, and what stalled single features. None is a feature's own fault. */
  errors: Fault[];
}

/** How often the loop looks up from running steps, for new features and for a person's decisions. */
const POLL_MS = 1000;

export async function runLoop(project: Project, options: LoopOptions): Promise<LoopResult> {
  await clearOrphans(project, options);
  clearDeadSlots(project.repository, project.config);
  await reconcileQueue(project);
  const isPaused = !options.watch && (await readQueue(project)).paused;
  if (isPaused) return { features: [], ending: "paused", errors: [] };
  using _presence = announceLoop(project);
  return await (options.watch ? watchQueue(project, options) : runRound(project, options));
}

/** Until nothing is left that this process can do. */
async function runRound(project: Project, options: LoopOptions, watcher?: Watcher): Promise<LoopResult> {
  using pool = new ClonePool();
  const isShared = project.team && !watcher && options.maxCostUsd !== undefined;
  using others = isShared ? new TeamSpend(project.store) : undefined;
  return await new Loop(project, pool, options, watcher, watcher ?? others).run();
}

async function watchQueue(project: Project, options: LoopOptions): Promise<LoopResult> {
  using watcher = new Watcher(project, options);
  const taken = new Set<string>();
  while (await watcher.nextRound()) {
    try {
      const { features, ending } = await runRound(project, options, watcher);
      for (const id of features) taken.add(id);
      if (ending === "max_cost") await watcher.runOut();
    } catch (error) {
      watcher.setBack(faultOf(error));
    }
  }
  return { features: [...taken], ending: "interrupted", errors: [] };
}

async function clearOrphans(project: Project, { onNotice }: LoopOptions): Promise<void> {
  const orphans = await runnerOf(project).endOrphans();
  if (orphans > 0) onNotice?.(`Ended ${plural(orphans, "process group")} that an earlier run left behind`);
}

class Loop {
  readonly #result: LoopResult = { features: [], ending: "finished", errors: [] };
  readonly #runs = new Set<FeatureRun>();
  /** The features that have gone as far as `until` lets them. */
  readonly #arrived = new Set<string>();
  readonly #steps = new Map<Promise<void>, Step>();
  readonly #halt = new AbortController();
  readonly #stop: AbortSignal;
  readonly #parallel: number;
  readonly #context: RunContext;
  #lastNotice = "";
  #wake = (): void => {};

  constructor(
    private readonly project: Project,
    private readonly pool: ClonePool,
    private readonly options: LoopOptions,
    private readonly watcher?: Watcher,
    /** What counts against the limit besides this run's calls. */
    private readonly spend?: Pick<Watcher, "catchUp" | "hear">,
  ) {
    this.#stop = AbortSignal.any([this.#halt.signal, ...options.signal ? [options.signal] : []]);
    this.#parallel = options.parallel ?? project.config.loop.parallel;
    this.#context = runContext({ ...options, parallel: this.#parallel });
  }

  async run(): Promise<LoopResult> {
    using _stop = addAbortListener(this.#stop, () => this.#wake());
    using _watch = this.project.store.watch((journal) => this.#concerns(journal) && this.#wake());
    await this.#preflight();
    while (true) {
      const woken = Promise.withResolvers<void>();
      this.#wake = woken.resolve;
      // A loop beside this one may have died. Its agents would go on spending, in workspaces that are free again.
      await clearOrphans(this.project, this.options).catch((error: unknown) =>
        this.#notice(messageOf(error))
      );
      const { budget } = this.#context;
      budget.spentElsewhere = await this.#tolerantly(() => this.spend?.catchUp()) ?? budget.spentElsewhere;
      const paused = !this.#stop.aborted &&
        await this.#tolerantly(async () => (await readQueue(this.project)).paused);
      if (paused) this.#notice("The queue is paused. To go on: agent-harness queue resume");
      for (const run of this.#runs) await this.#advance(run, paused);
      const isExpecting = this.options.followUps?.isBusy && !this.#stop.aborted;
      if (!paused) await this.#takeMore();
      if (
        this.#steps.size === 0 && this.#runs.size === 0 && !isExpecting &&
        !(paused && (await this.#candidates()).length > 0)
      ) {
        break;
      }
      const timer = setTimeout(woken.resolve, POLL_MS);
      await woken.promise;
      clearTimeout(timer);
    }
    if (this.#arrived.size > 0 && this.#result.ending === "finished") this.#result.ending = "until";
    if (this.options.signal?.aborted) this.#result.ending = "interrupted";
    return this.#result;
  }

  /** Another loop's feature matters at once only for what it spends. */
  #concerns(journal?: string): boolean {
    return journal === undefined || !isFeatureId(journal) || this.options.maxCostUsd !== undefined ||
      this.#runs.values().some(({ feature }) => feature.id === journal);
  }

  async #preflight(): Promise<void> {
    const { project, options, watcher } = this;
    // Most of a team's queue is for other workers.
    const queued = (await this.#candidates()).slice(0, options.once || project.team ? 1 : undefined);
    if (queued.length === 0) return;
    const fault = await queueFault(project, queued, options) ??
      (watcher?.isMachineSound ? undefined : await machineFault(project, options));
    if (fault) this.#report(fault);
    else if (watcher) watcher.isMachineSound = true;
  }

  /** Starts what there is room for, and lets the feature go once it has nothing left to run. */
  async #advance(run: FeatureRun, paused = false): Promise<void> {
    let steps: Step[] = [];
    try {
      steps = this.#stop.aborted ? [] : this.#affordable(await run.startable());
    } catch (error) {
      this.#blame(run, error);
    }
    // The tester runs beside the developers, and takes no place of theirs.
    const [testing, others] = [
      steps.filter(({ kind }) => kind === "test"),
      steps.filter(({ kind }) => kind !== "test"),
    ];
    for (const step of paused ? [] : [...others.slice(0, this.#room), ...testing]) {
      const running = run.run(step, this.pool, this.#stop)
        .catch((error: unknown) => this.#blame(run, error))
        .finally(() => {
          this.#steps.delete(running);
          this.#wake();
        });
      this.#steps.set(running, step);
    }
    if (steps.length === 0 && run.isIdle) await this.#release(run);
  }

  get #room(): number {
    return this.#parallel - [...this.#steps.values()].filter(({ kind }) => kind !== "test").length;
  }

  #affordable(steps: Step[]): Step[] {
    if (!this.#context.budget.isEmpty || !steps.some(isAgentStep)) return steps;
    this.#result.ending = "max_cost";
    return steps.filter((step) => !isAgentStep(step));
  }

  get #only(): string | undefined {
    return this.options.only ?? (this.options.once ? this.#result.features[0] : undefined);
  }

  /** The pending features that this run is not working on, and has not given up on. */
  async #candidates(): Promise<string[]> {
    const taken = [
      ...this.#result.errors.map(({ feature }) => feature),
      ...this.#arrived,
      ...this.#runs.values().map((run) => run.feature.id),
    ];
    return (await this.#tolerantly(() => pendingIds(this.project)) ?? [])
      .filter((id) => !taken.includes(id) && !this.watcher?.isSetBack(id) && (this.#only ?? id) === id);
  }

  async #takeMore(): Promise<void> {
    const { features } = this.#result;
    const hasRoom = (): boolean => this.#steps.size < this.#parallel && !this.#stop.aborted;
    const wanted = hasRoom() ? await this.#candidates() : [];
    for await (const offer of offers(this.project, wanted, this.#only !== undefined)) {
      const { id } = offer;
      if (!hasRoom()) return;
      if (this.#context.budget.isEmpty) return void (this.#result.ending = "max_cost");
      const run = await this.#take(offer).catch((error: unknown) => this.#report(error, id));
      if (!run) continue;
      this.#runs.add(run);
      await this.#advance(run);
      if (this.#arrived.has(id)) continue;
      if (!features.includes(id)) features.push(id);
      if (this.options.once || !hasRoom()) return;
    }
  }

  async #take(offer: Offer): Promise<FeatureRun | undefined> {
    await this.#tolerantly(() => refreshConfig(this.project));
    const { config } = this.project;
    const loop = {
      ...config.loop,
      auto_approve: config.loop.auto_approve || this.options.autoApprove === true,
    };
    const claimed = await claim({ ...this.project, config: { ...config, loop } }, offer);
    if (!claimed) return undefined;
    const run = new FeatureRun(claimed, this.#context);
    const { feature } = run;
    const { trail, onEntry } = this.options;
    feature.onEntry = (entry, facts) => {
      trail.recordEntry(entry, feature);
      this.spend?.hear(entry, feature.id);
      onEntry?.(entry, facts);
    };
    try {
      trail.follow(feature);
      const fault = featureFault(feature.project, feature.facts(), this.options);
      if (fault) this.#report(fault);
      else await this.#context.overrideLog.limitAttempts(feature);
    } catch (error) {
      this.#blame(run, error);
    }
    return run;
  }

  async #release(run: FeatureRun): Promise<void> {
    const { feature, trouble } = run;
    const { closed } = feature.facts().progress;
    const followUps = closed?.type === "committed" ? this.options.followUps : undefined;
    this.#runs.delete(run);
    try {
      await using _run = run;
      if (trouble) await feature.record({ type: "stalled", message: withHint(trouble) });
      // Before the queue calls it done, so that no crash loses the wish.
      await followUps?.noteWish(feature);
      this.options.trail.leave(feature);
      if (run.isPastUntil) this.#arrived.add(feature.id);
      if (feature.facts().progress.closed) await tidyUp(feature);
      else await syncQueue(feature);
    } catch (error) {
      if (!trouble) this.#report(error, feature.id);
    }
    followUps?.start(feature.id);
  }

  #blame(run: FeatureRun, error: unknown): void {
    if (run.trouble && !(error instanceof Halt)) return;
    run.trouble = error;
    this.#report(error, run.feature.id);
  }

  #report(error: unknown, feature?: string): void {
    if (error instanceof LeaseLost) return this.#notice(error.message);
    const halts = error instanceof Halt || isOutOfSpace(error);
    if (halts && this.#halt.signal.aborted) return;
    const expected = explained(error) || !(error instanceof Error);
    const message = expected ? messageOf(error) : error.stack ?? error.message;
    const fault = { ...faultOf(error, halts ? undefined : feature), message };
    if (this.watcher) this.watcher.setBack(fault);
    else this.#result.errors.push(fault);
    if (!halts) return;
    this.#result.ending = "halted";
    this.#halt.abort();
  }

  /** A file that someone is half-way through editing is no reason to drop the work in hand. */
  async #tolerantly<T>(read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.#notice(messageOf(error));
      return undefined;
    }
  }

  #notice(message: string): void {
    if (message !== this.#lastNotice) this.options.onNotice?.(message);
    this.#lastNotice = message;
  }
}

/** `status` shows this in the morning, when the run's own output is gone. */
function withHint(error: unknown): string {
  const { message, hint } = faultOf(error);
  return [message.replace(/\.$/, ""), hint].filter(Boolean).join(". ");
}
