import type { Role } from "../core/roles.ts";
import type { Usage } from "../core/usage.ts";
import type { Runner } from "../exec/runner.ts";
import type { Prices } from "./prices.ts";

/** One agent CLI. A call is one fresh process that keeps nothing from an earlier one. */
export interface Provider {
  readonly name: string;
  /** Prints the CLI's version. Absent for a custom command, which may take any start for a call. */
  readonly versionCommand?: string[];
  /** Throws an operational error if the CLI is not there, or may not play `role`. Spends nothing. */
  assertAvailable(role?: Role, confined?: boolean): void;
  /** Throws an operational error if a limit in dollars would miss what a built-in CLI spends on this model. */
  assertPriced?(role: Role, model: string | undefined, prices: Prices): Promise<void>;
  call(request: CallRequest): Promise<CallResult>;
}

export interface CallRequest {
  role: Role;
  feature: string;
  /** A task id or `integration`; absent before there is a plan. */
  task?: string;
  attempt: number;
  /** The role's standing instructions. */
  instructions: string;
  /** This call's slice of the feature. */
  prompt: string;
  cwd: string;
  model?: string;
  permissions: Permissions;
  /** Seconds that the call may take, and seconds that it may stay silent. */
  timeout: number;
  idleTimeout: number;
  /** Seconds that the slowest check may take, which the agent has to be able to wait for. */
  commandTimeout?: number;
  /** Dollars left to spend, for a CLI that can stop itself. A model with no price is then refused. */
  maxCostUsd?: number;
  prices?: Prices;
  /** Further environment variables for the agent's process. */
  env?: Record<string, string | undefined>;
  /** A hook that rules on each tool call, and the files that it needs. No setting can turn it off. */
  guard?: { command: string[]; readable: string[]; writable: string[] };
  runner: Runner;
  /** Ends the call early, with the outcome `stopped`. */
  signal: AbortSignal;
  onEvent(event: CallEvent): void;
  /** Gets all that the process prints, unredacted, in chunks that may end anywhere. */
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
}

export interface Permissions {
  /** False for a role that may only read. */
  write: boolean;
  /** The shell commands of the checks and the set-up, which a writer may run along with their toolchain. */
  commands: string[];
  /** `roles.<role>.allow`: further command prefixes, or rules in Claude Code's syntax. */
  allow: string[];
  network: boolean;
}

export type CallEvent =
  /** The call's running total, not a difference. */
  | { type: "usage"; usage: Usage }
  /** `detail` is the command or path, for showing what the agent is doing. */
  | { type: "tool"; name: string; detail: string }
  /** The next piece of what the agent says. */
  | { type: "words"; text: string }
  /** The model that answers, once the CLI has named it. */
  | { type: "model"; name: string };

export type CallOutcome =
  | { kind: "replied"; reply: string }
  /** A crash, a timeout, or a reply past the size limit. Spends an attempt. */
  | { kind: "failed"; reason: string }
  /** A rate or usage limit, an overload or an outage. `resetAt` is in epoch milliseconds. */
  | { kind: "limited"; reason: string; resetAt?: number }
  /** No call can succeed until a person acts: no CLI, or, `ofAccount`, a bad key or no credit. */
  | { kind: "unusable"; reason: string; hint: string; ofAccount?: boolean }
  /** Ended by the signal or by `maxCostUsd`. */
  | { kind: "stopped" };

export interface CallResult {
  outcome: CallOutcome;
  /** Null when the provider reports none. */
  usage: Usage | null;
  /** Set if `usage` is a guess, made for a limit in dollars because the CLI worked and reported none. */
  isEstimated?: true;
  /** The model that answered first, if the CLI says. */
  model?: string;
  /** Shell commands that the CLI refused to run. */
  deniedCommands: string[];
}
