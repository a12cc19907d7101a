// The one way to start an agent, a set-up, a check or a hook: under a policy, supervised, and cleaned up after.
import { join } from "node:path";
import type { Config } from "../core/config.ts";
import { HarnessError } from "../core/error.ts";
import { addressVariable } from "../core/notice.ts";
import type { Repository } from "./git/repository.ts";
import { findExecutable } from "./system/executable.ts";
import { endOrphans } from "./system/orphans.ts";
import { type ProcessOptions, type ProcessResult, runProcess, StartError } from "./system/process.ts";
import type { Policy } from "./policy.ts";
import { type Environment, toolVariables } from "./sandbox/caches.ts";
import { makeMountPoints } from "./sandbox/mount_points.ts";
import { findBridge, findSandbox, NO_BRIDGE } from "./sandbox/probe.ts";
import { refusalLine } from "./sandbox/refusals.ts";
import { rulesFor } from "./sandbox/rules.ts";

export type { Policy };

export interface Job extends Omit<ProcessOptions, "processRegistry" | "isSessionLeader"> {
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

/** A list of hosts is a promise, so nothing runs where it cannot be kept. */
export function assertHostsCanHold(config: Config): void {
  if (!config.sandbox.network) return;
  const found = findSandbox(config);
  const lack = "reason" in found ? found : Deno.build.os === "linux" && !findBridge() && NO_BRIDGE;
  if (!lack) return;
  throw new HarnessError("operational", `Cannot enforce sandbox.network: ${lack.reason}`, {
    hint: `${lack.remedy}. Or remove sandbox.network, which opens the network`,
  });
}

export function createRunner(project: { repository: Repository; config: Config }): Runner {
  const processRegistry = join(project.repository.stateDir, "processes");
  const { network } = project.config.sandbox;

  async function run({ policy, ...job }: Job): Promise<ProcessResult> {
    if (policy.kind === "user") return await runProcess({ ...job, processRegistry });
    // With the address of the notices, an agent or its code could post there in its own words.
    const address = addressVariable(project.config);
    if (address) job.env = { ...job.env, [address]: undefined };
    // Checks run what agents have written.
    for (const name of policy.kind === "setup" ? [] : LOGIN_VARIABLES) {
      job.env = { [name]: undefined, ...job.env };
    }
    const found = findSandbox(project.config);
    assertHostsCanHold(project.config);
    if ("reason" in found) return await runProcess({ ...job, processRegistry });

    const env: Environment = { ...Deno.env.toObject(), PWD: job.cwd, ...job.env };
    // The sandbox would report this as an exit code, like any that the program might give.
    const [program = ""] = job.command;
    if (!findExecutable(program, job.cwd, env.PATH)) {
      throw new StartError("operational", `Cannot start ${program}: there is no such executable file`);
    }
    const rules = rulesFor(policy, project, env);
    using _mountPoints = makeMountPoints(rules);
    using gateway = network &&
      await (await import("./sandbox/network.ts")).openGateway(
        [...network, ...policy.hosts ?? []],
        findBridge(),
      );
    const result = await runProcess({
      ...job,
      command: [...found.prefix(rules, { isCutOff: !!gateway }), ...gateway?.prefix ?? [], ...job.command],
      env: { ...env, ...toolVariables(env), ...gateway?.env },
      isSessionLeader: found.isSessionLeader,
      processRegistry,
    });
    // A tool seldom says why a connection failed.
    if (result.exitCode !== 0) gateway?.refused.forEach((host) => job.onStderr(refusalLine(host)));
    return result;
  }

  return {
    confinement: () => Promise.resolve(confinementOf(project.config)),
    run,
    endOrphans: () => endOrphans(processRegistry),
  };
}
