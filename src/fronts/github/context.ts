// What each part of this front is given.
import type { Facts } from "../../core/facts.ts";
import type { FeatureHandle } from "../../engine/harness/feature_handle.ts";
import type { Harness } from "../../engine/harness/harness.ts";
import type { Memory } from "./memory.ts";
import type { GitHubRepository } from "./repository.ts";

export interface Context {
  harness: Harness;
  github: GitHubRepository;
  memory: Memory;
  signal: AbortSignal;
  onNotice(message: string): void;
}

/** A feature, with the issue that holds its comment. If it came from no issue, its pull request does. */
export interface Thread {
  number: number;
  /** Its pull request. */
  place?: number;
  feature: FeatureHandle;
}

export function isOver({ progress: { closed, landed } }: Facts): boolean {
  return landed !== undefined || closed !== undefined && closed.type !== "committed";
}
