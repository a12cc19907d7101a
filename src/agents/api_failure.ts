// Tells an error that will pass from one that needs a person. It is given a CLI's error, never a model's reply.
import { tidy } from "./agent_process.ts";
import type { CallOutcome } from "./provider.ts";

export const MODEL_HINT = `Correct the model in the flag, the plan or "roles" in harness.config.json`;
const CREDIT_HINT = "Add credit to the account that this provider uses";
const CAP_HINT = "Raise the spending limit of the account that this provider uses, or wait until it resets";

/** A cap on spending comes as a 400, a 403 or a 429, so only the vendor's words give it away. */
const SPEND_CAP =
  /reached your specified .{0,40}usage limits|\bspend(?:ing)? (?:cap|limit)|_spend_limit|billing.hard.limit|key limit exceeded|budget has been exceeded/i;
/** A plan that has nothing left, or never had any, in Claude Code's words. */
const NO_ALLOWANCE =
  /\bout of (?:extra )?usage|seat type doesn.t include|usage allocation has been disabled|usage limit is set to \$0|requires usage credits/i;
/** A plan's limit for the hour or the week, whatever its status. */
const PLAN_LIMIT = /\bYou.ve (?:hit|reached) your\b/i;

const STATUS = /(?:^|\b(?:status|code|HTTP)\W{1,3}|\berror \()([45]\d\d)\b/i;
/** These come with a status that says something else: 429 or 400 for no credit, 400 for Google's bad key. */
const NO_CREDIT =
  /insufficient_quota|^Quota exceeded\. Check your plan|credits? balance is too low|out of credits|credits are depleted|insufficient (?:credits|balance)|exceeded your current quota.{0,200}platform\.openai\.com/i;
const BAD_KEY = /API key (?:not valid|expired)/i;
/** These count only where there is no status. */
const SIGNED_OUT =
  /unauthenticated|not (?:logged|signed) in|(?:log|sign) in again|(?:no|missing) API key|^Missing environment variable/i;
const UNKNOWN_MODEL = /\bmodels?\b.{0,80}\bnot found|Requested entity was not found/i;
const PASSING =
  /(?:usage|rate) limit|quota|overloaded|high demand|at capacity|connect|fetch failed|network|timed out/i;

export function apiFailure(message: string, signInHint: string, status = statusIn(message)): CallOutcome {
  const reason = tidy(message) || "The CLI reported an error and no cause";
  const says = (pattern: RegExp): boolean => status === undefined && pattern.test(message);
  const ofAccount = (hint: string): CallOutcome => ({ kind: "unusable", reason, hint, ofAccount: true });
  if (SPEND_CAP.test(message) || NO_ALLOWANCE.test(message)) return ofAccount(CAP_HINT);
  if (status === 402 || NO_CREDIT.test(message)) return ofAccount(CREDIT_HINT);
  if (PLAN_LIMIT.test(message)) return { kind: "limited", reason };
  if (status === 401 || status === 403 || BAD_KEY.test(message) || says(SIGNED_OUT)) {
    return ofAccount(signInHint);
  }
  if (status === 404 || says(UNKNOWN_MODEL)) return { kind: "unusable", reason, hint: MODEL_HINT };
  const passing = status === 408 || status === 429 || (status ?? 0) >= 500 || says(PASSING);
  return { kind: passing ? "limited" : "failed", reason };
}

function statusIn(message: string): number | undefined {
  const digits = STATUS.exec(message)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
