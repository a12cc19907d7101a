// The one way to start an agent, a set-up, a check or a hook: under a policy, supervised, and cleaned up after.
import { join } from "node:path";
import type { Config } from "../core/config.ts";
import { HarnessError } from "../core/error.ts";
import type { Repository } from "../git/repository.ts";
import { findExecutable } from "../system/executable.ts";
import { endOrphans } from "../system/orphans.ts";
import { type ProcessOptions, type ProcessResult, runProcess, StartError } from "../system/process.ts";
import type { Environment } from "./sandbox/caches.ts";
import { makeMountPoints } from "./sandbox/mount_points.ts";
import { findSandbox } from "./sandbox/probe.ts";
import { rulesFor } from "./sandbox/rules.ts";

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
  /** These are read-only, even inside a place that is writable. */
  readable?: string[];
  hidden?: string[];
  /** What it may reach beside `sandbox.network`. */
  hosts?: string[];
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

/** With these a process could push, or act on GitHub, as the user. */
const LOGIN_VARIABLES = [
  "GH_TOKEN",
  "GITHUB_TOKEN",
  "GH_ENTERPRISE_TOKEN",
  "GITHUB_ENTERPRISE_TOKEN",
  "SSH_AUTH_SOCK",
];

export function confinementOf(config: Config): Confinement {
  const found = findSandbox(config);
  return "reason" in found ? { confined: false, ...found } : { confined: true };
}

export function createRunner(project: { repository: Repository; config: Config }): Runner {
  const processRegistry = join(project.repository.stateDir, "processes");
  const { network } = project.config.sandbox;

  async function run({ policy, ...job }: Job): Promise<ProcessResult> {
    if (policy.kind === "user") return await runProcess({ ...job, processRegistry });
    const found = findSandbox(project.config);
    if (network) {
      throw new HarnessError("operational", "Cannot hold a process to sandbox.network", {
        hint: "Remove sandbox.network from harness.config.json",
      });
    }
    if ("reason" in found) return await runProcess({ ...job, processRegistry });

    const isAgent = policy.kind === "agent" || policy.kind === "custom_agent";
    const withheld = Object.fromEntries((isAgent ? LOGIN_VARIABLES : []).map((name) => [name, undefined]));
    const env: Environment = { ...Deno.env.toObject(), ...withheld, PWD: job.cwd, ...job.env };
    // The sandbox would report this as an exit code, like any that the program might give.
    const [program = ""] = job.command;
    if (!findExecutable(program, job.cwd, env.PATH)) {
      throw new StartError("operational", `Cannot start ${program}: there is no such executable file`);
    }
    const rules = rulesFor(policy, project, env);
    using _mountPoints = makeMountPoints(rules);
    return await runProcess({
      ...job,
      command: [...found.prefix(rules), ...job.command],
      env,
      processRegistry,
    });
  }

  return {
    confinement: () => Promise.resolve(confinementOf(project.config)),
    run,
    endOrphans: () => endOrphans(processRegistry),
  };
}
