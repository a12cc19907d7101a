// What a stage of a landing works on, and how it says no.
import { HarnessError } from "../../core/error.ts";
import type { CheckResult } from "../../core/events.ts";
import type { Branch } from "./branch.ts";
import type { Route } from "./route.ts";

export type Style = "merge" | "squash" | "rebase";

/** A feature on its way to the branch. */
export interface Candidate extends Route {
  /** The branch's tip, or the tree that the features ahead of this one have made of it. */
  under: string;
  /** That with this feature's change. */
  tree: string;
  version: string | null;
}

/** Features that are checked in one run, and land in one move of the branch. */
export interface Batch {
  branch: Branch;
  style: Style;
  tip: string;
  candidates: Candidate[];
  checks: CheckResult[];
  /** One for each candidate, each on top of the last. */
  commits: { how: "fast-forward" | Style; commit: string }[];
  onProgress?(message: string): void;
}

/** Why a feature cannot land as it is. With `repair`, reopening it may help, and a developer is told the finding. */
export class Obstacle extends HarnessError {
  constructor(message: string, hint: string, readonly repair?: { finding?: string }) {
    super("refusal", message, { hint });
  }
}
