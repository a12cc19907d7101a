// The one way to start an agent, a set-up, a check or a hook: under a policy, supervised, and cleaned up after.
import { join } from "node:path";
import type { Config } from "../core/config.ts";
import type { Repository } from "../git/repository.ts";
import { endOrphans } from "../system/orphans.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "../system/process.ts";

export interface Policy {
  /**
   * A `check` is also a validator or a commit hook. A `custom_agent` is a provider's own command.
   * What is the `user`'s, such as a lifecycle script or a push, runs as they would run it.
   */
  kind: "agent" | "custom_agent" | "setup" | "check" | "user";
  /** The one workspace that the process may see and change. */
  workspace?: string;
  /** Further places for this process alone, even where they lie among the harness's own. */
  writable?: string[];
  readable?: string[];
}

export interface Job extends Omit<ProcessOptions, "processRegistry"> {
  policy: Policy;
}

export type Confinement = { confined: true } | { confined: false; reason: string; remedy?: string };

export interface Runner {
  /** Whether policies are enforced on this machine. */
  confinement(): Promise<Confinement>;
  /** Throws a `StartError`, or whatever an output callback threw. */
  run(job: Job): Promise<ProcessResult>;
  /** Ends what a harness that died has left running, and returns how many process groups that was. */
  endOrphans(): Promise<number>;
}

export function createRunner({ repository }: { repository: Repository; config: Config }): Runner {
  const processRegistry = join(repository.stateDir, "processes");
  return {
    confinement: () => Promise.resolve({ confined: false, reason: "There is no sandbox" }),
    run: (job) => runProcess({ ...job, processRegistry }),
    endOrphans: () => endOrphans(processRegistry),
  };
}
