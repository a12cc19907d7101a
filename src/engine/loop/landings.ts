// `loop --land`: lands each feature as it is committed, beside the running work. The same loop makes any repair.
import { messageOf } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { belowPromise, describeGrade } from "../../core/grades.ts";
import { explained } from "../../exec/system/failure.ts";
import { describeLanding } from "../../views/text/landing.ts";
import { openFeature } from "../feature/feature.ts";
import { currentUser, type Project } from "../feature/project.ts";
import { land, waitingToLand } from "../landing/land.ts";
import type { LoopOptions, LoopResult } from "./loop.ts";

export class LoopLandings {
  readonly #errors: LoopResult["errors"] = [];
  #queue: Promise<void> = Promise.resolve();
  #waiting = 0;

  /** Starts with those that an earlier run did not get to. */
  constructor(
    private readonly project: Project,
    private readonly options: Pick<LoopOptions, "onNotice" | "onFault" | "watch"> & { signal: AbortSignal },
  ) {
    this.#enqueue(() => this.#landWanted());
  }

  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  hear({ type }: Entry, facts: Facts): void {
    if (type !== "committed") return;
    const [short] = belowPromise(facts);
    if (short) {
      return this.options.onNotice?.(
        `${facts.id} is left for you, since its plan promised more: ${describeGrade(short)}`,
      );
    }
    const noted = openFeature(this.project, facts.id).then((feature) =>
      feature.record({ type: "landing_wanted", by: currentUser(this.project) })
    );
    noted.catch(() => {});
    this.#enqueue(() => noted.then(() => this.#landWanted()));
  }

  /** Waits for the last one, and returns what went wrong. */
  async finish(): Promise<LoopResult["errors"]> {
    await this.#queue;
    return this.#errors;
  }

  #enqueue(work: () => Promise<void>): void {
    this.#waiting++;
    this.#queue = this.#queue.then(work).catch((error: unknown) => {
      if (this.options.signal.aborted) return;
      const fault = { message: messageOf(error), hint: explained(error)?.hint };
      if (this.options.watch) this.options.onFault?.(fault);
      else this.#errors.push(fault);
    }).finally(() => this.#waiting--);
  }

  async #landWanted(): Promise<void> {
    const { project, options: { signal, onNotice } } = this;
    const isWanted = (facts: Facts): boolean =>
      !!facts.progress.isLandingWanted && belowPromise(facts).length === 0;
    if ((await waitingToLand(project, isWanted)).length === 0) return;
    const reopened: string[] = [];
    const { landings } = await land(project, "all", {
      isWanted,
      signal,
      onProgress: onNotice,
      repair: (id) => Promise.resolve(void reopened.push(id)),
    });
    for (const landing of landings) {
      if (!reopened.includes(landing.feature)) onNotice?.(describeLanding(landing));
    }
  }
}
