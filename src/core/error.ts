import type { Hint } from "./hint.ts";

/** `refusal` is a rule saying no (exit 1); `usage` and `operational` mean the work could not be tried (exit 2). */
export type ErrorKind = "refusal" | "usage" | "operational";

export interface HarnessErrorOptions extends ErrorOptions {
  /** What to do next, usually a command. */
  hint?: string | Hint;
}

/** The one error that is meant for a user's eyes. Anything else that is thrown is a bug. */
export class HarnessError extends Error {
  override readonly name = "HarnessError";
  readonly kind: ErrorKind;
  readonly hint: string | undefined;
  /** The hint for a caller that has the MCP tools. */
  readonly toolHint: string | undefined;

  constructor(kind: ErrorKind, message: string, options: HarnessErrorOptions = {}) {
    super(message, options);
    this.kind = kind;
    const { hint } = options;
    [this.hint, this.toolHint] = typeof hint === "object" ? [hint.command, hint.tool] : [hint, hint];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message with its hint, for where there is room for one line. */
export function describeError(error: unknown): string {
  const hint = error instanceof HarnessError && error.hint;
  return hint ? `${messageOf(error).replace(/\.$/, "")}. ${hint}` : messageOf(error);
}
