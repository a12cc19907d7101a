// What a kind of evidence is.
import type { Event, EventOf } from "../../core/events.ts";
import type { Facts } from "../../core/facts.ts";
import type { TestResult } from "../../exec/test_runners/test_runner.ts";
import type { Feature } from "../feature/feature.ts";
import type { Clone } from "../workspaces/clone.ts";

export interface Objection {
  file?: string;
  detail: string;
}

/** One attempt at a task, or at the whole change, as the kinds of evidence hand it on. */
export interface Trial {
  feature: Feature;
  facts: Facts;
  task: string;
  room: Clone;
  /** The developers' tree, and the one to be committed, which the tester's files may join. */
  own: string;
  changeset: string;
  /** What the attempt changed, and for the whole change also what all of it did. */
  spans: { from: string; to: string }[];
  /** By check, each test's result on `changeset`. */
  reports: Map<string, TestResult[]>;
  /** What goes on record. There is no run of the checks to record until it has `results`. */
  checked: Partial<EventOf<"checked">>;
  events: Event[];
}

export interface Evidence {
  source: EventOf<"judged">["source"];
  /** Set if it is about the whole change alone. */
  isFinal?: boolean;
  /** Any objection fails the attempt. `again` ends the trial with no verdict. */
  gather(trial: Trial): Promise<Objection[] | "again">;
}

/** Evidence that a diff is enough for. */
export function inspection(
  inspect: (trial: Trial, span: Trial["spans"][number]) => Promise<Objection[]>,
): Evidence {
  return {
    source: "guard",
    async gather(trial) {
      const found = (await Promise.all(trial.spans.map((span) => inspect(trial, span)))).flat();
      return [...new Map(found.map((objection) => [objection.file + objection.detail, objection])).values()];
    },
  };
}
