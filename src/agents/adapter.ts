// What is particular to one CLI that prints its events as JSON lines.
import type { Policy } from "../exec/runner.ts";
import type { CallOutcome, CallRequest } from "./provider.ts";
import type { Tokens } from "./usage_meter.ts";

export interface Adapter {
  name: string;
  program: string;
  installHint: string;
  /** The roles that the CLI has no way to confine, if any. They need the sandbox, or unrestricted mode. */
  cannotConfine?: "writers" | "readers";
  /** What the CLI itself needs of the sandbox: its state, less its settings, and its model's API. */
  needs(checkout: string): Pick<Policy, "writable" | "readable" | "hidden" | "hosts">;
  /** Set if the CLI always gives dollars, and stops itself at `maxCostUsd`. */
  countsDollars?: true;
  /** Set if `launch` passes on the role's `replySchema`. */
  structuresReplies?: true;
  /** The environment variables that are set, and from which it takes its key for this model. */
  keys?(model: string | undefined, checkout: string): string[];
  launch(request: CallRequest, context: LaunchContext): Launch;
  /** Makes the reader of one call's events. */
  reader(): (event: unknown) => Report[];
  /** For a CLI that gives the cause of a failure only as its exit code. */
  explainExit?(exitCode: number, reason: string): CallOutcome;
}

export interface LaunchContext {
  /** The user's own working tree, which is not the agent's to edit. */
  checkout: string;
  /** The harness's sandbox is around the CLI, which then needs no list of commands and no sandbox of its own. */
  confined: boolean;
  /** The user has lifted the CLI's own limits. */
  unrestricted: boolean;
  /** Writes a private file that lasts as long as the call, and returns its path. */
  file(name: string, text: string): string;
}

export interface Launch {
  args: string[];
  stdin?: string;
  env?: Record<string, string | undefined>;
}

/** What an event of the CLI means. */
export type Report =
  | { type: "message_usage"; id: string; tokens: Tokens }
  /** Usage that is reported once, and adds to what came before. */
  | { type: "more_usage"; tokens: Tokens; costUsd?: number }
  | { type: "total_usage"; tokens: Tokens; costUsd?: number }
  | { type: "model"; name: string }
  | { type: "tool"; name: string; detail: string }
  | { type: "tool_ended" }
  /** What the model says as it works: a whole message with a line end, or the next piece of one. */
  | { type: "words"; text: string }
  | { type: "denied"; command: string }
  /** The CLI may yet go on, as when it waits to retry; `outcome` stands if nothing more is heard. */
  | { type: "provisional"; outcome: CallOutcome }
  /** The model is answering, which withdraws any earlier outcome. */
  | { type: "working" }
  /** The CLI has finished and should now exit. */
  | { type: "finished"; outcome: CallOutcome }
  /** The CLI would carry on, to no purpose. */
  | { type: "hopeless"; outcome: CallOutcome };
