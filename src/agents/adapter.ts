// What is particular to one CLI that prints its events as JSON lines.
import type { CallOutcome, CallRequest } from "./provider.ts";
import type { Tokens } from "./usage_meter.ts";

export interface Adapter {
  /** The provider's name, which is also its program's. */
  name: string;
  installHint: string;
  launch(request: CallRequest, folders: Folders): Launch;
  /** Makes the reader of one call's events. */
  reader(): (event: unknown) => Report[];
}

export interface Folders {
  /** The user's own working tree, which is not the agent's to edit. */
  checkout: string;
  /** Private and as short-lived as the call, for what is too long to be an argument. */
  scratch: string;
}

export interface Launch {
  args: string[];
  stdin: string;
  env?: Record<string, string | undefined>;
}

/** What an event of the CLI means. */
export type Report =
  | { type: "message_usage"; id: string; tokens: Tokens }
  | { type: "total_usage"; tokens: Tokens; costUsd?: number }
  | { type: "tool"; name: string; detail: string }
  | { type: "denied"; command: string }
  /** The CLI is waiting to try again; `outcome` stands if nothing more is heard. */
  | { type: "retrying"; outcome: CallOutcome }
  /** The model is answering, which withdraws any earlier outcome. */
  | { type: "working" }
  /** The CLI has finished and should now exit. */
  | { type: "finished"; outcome: CallOutcome }
  /** The CLI would carry on, to no purpose. */
  | { type: "hopeless"; outcome: CallOutcome };
