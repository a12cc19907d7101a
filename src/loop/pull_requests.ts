// `loop --pr`: opens each feature's pull request as it is committed, one after another, beside the running work.
import { HarnessError, messageOf } from "../core/error.ts";
import type { Entry } from "../core/events.ts";
import type { Facts } from "../core/facts.ts";
import { featureIds } from "../pipeline/catalog.ts";
import { openWantedPullRequest } from "../pipeline/delivery/pull_request.ts";
import { Feature } from "../pipeline/feature.ts";
import type { Project } from "../pipeline/project.ts";
import type { LoopResult } from "./loop.ts";

export class PullRequests {
  readonly #errors: LoopResult["errors"] = [];
  #queue = Promise.resolve();

  /** Starts with those that an earlier run could not open. */
  constructor(
    private readonly project: Project,
    private readonly signal: AbortSignal,
    private readonly onEntry: (entry: Entry, facts: Facts) => void,
  ) {
    for (const id of featureIds(project)) this.#open(id, false);
  }

  hear({ type }: Entry, { id }: Facts): void {
    if (type === "committed") this.#open(id, true);
  }

  /** Waits for the last one, and returns what went wrong. */
  async finish(): Promise<LoopResult["errors"]> {
    await this.#queue;
    return this.#errors;
  }

  #open(id: string, isNew: boolean): void {
    const feature = new Feature(this.project, id);
    feature.onEntry = this.onEntry;
    // Not at once: whoever reports the commit still holds the feature's lock.
    const wanted = Promise.resolve().then(() => isNew && feature.record({ type: "pull_request", url: null }));
    this.#queue = Promise.all([this.#queue, wanted])
      .then(() => feature.exists ? openWantedPullRequest(feature, this.signal) : undefined)
      .catch((error: unknown) => {
        this.#errors.push({
          feature: id,
          message: messageOf(error),
          hint: error instanceof HarnessError ? error.hint : undefined,
        });
      });
  }
}
