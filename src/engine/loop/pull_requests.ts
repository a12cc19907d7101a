// `loop --pr`: opens each feature's pull request as it is committed, one after another, beside the running work.
import { messageOf } from "../../core/error.ts";
import type { Entry } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import { featureIds } from "../catalog.ts";
import { publish } from "../landing/pull_request.ts";
import { openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { explained } from "../../exec/system/failure.ts";
import type { LoopResult } from "./loop.ts";

export class PullRequests {
  readonly #errors: LoopResult["errors"] = [];
  #queue: Promise<void>;

  /** Starts with those that an earlier run could not open. */
  constructor(
    private readonly project: Project,
    private readonly signal: AbortSignal,
    private readonly onEntry: (entry: Entry, facts: Facts) => void,
  ) {
    this.#queue = featureIds(project).then(async (ids) => {
      for (const id of ids) await this.#open(id, false);
    });
  }

  hear({ type }: Entry, { id }: Facts): void {
    if (type === "committed") this.#queue = this.#queue.then(() => this.#open(id, true));
  }

  /** Waits for the last one, and returns what went wrong. */
  async finish(): Promise<LoopResult["errors"]> {
    await this.#queue;
    return this.#errors;
  }

  async #open(id: string, isNew: boolean): Promise<void> {
    try {
      const feature = await openFeature(this.project, id);
      feature.onEntry = this.onEntry;
      if (isNew || feature.exists && feature.facts().progress.pullRequest) {
        await publish(feature, this.signal);
      }
    } catch (error) {
      this.#errors.push({ feature: id, message: messageOf(error), hint: explained(error)?.hint });
    }
  }
}
