// The report, read in the background while its screen is open. A frame shows the last one.
import type { Board } from "../../engine/harness/board.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import type { Report } from "../../engine/report.ts";
import { describeError } from "../../views/text/format.ts";

/** No journal tells of a commit that a person makes to the base branch. */
const FRESH_MS = 30_000;

export class ReportReader {
  latest: Report | undefined;
  error: string | undefined;
  #key = "";
  #isReading = false;

  constructor(private readonly harness: Harness, private readonly board: Board) {}

  /** In the report's order. */
  get ids(): string[] {
    const { needs_you = [], finished = [], open = [] } = this.latest ?? {};
    return [...needs_you, ...finished, ...open].map(({ id }) => id);
  }

  /** Reads it again if a feature has moved on. */
  refresh(onReady: () => void): void {
    const key = JSON.stringify([
      Math.floor(Date.now() / FRESH_MS),
      this.board.cards.map(({ status: it }) => [it.id, it.status, it.stage, it.landed, it.next, it.hold_up]),
    ]);
    if (key === this.#key || this.#isReading) return;
    [this.#key, this.#isReading] = [key, true];
    this.harness.report().then(
      (report) => [this.latest, this.error] = [report, undefined],
      (error: unknown) => this.error = describeError(error),
    ).finally(() => {
      this.#isReading = false;
      onReady();
    });
  }
}
