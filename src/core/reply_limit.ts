/** The most characters that an agent's reply may have, on any front. */
export const REPLY_LIMIT = 1_000_000;

export const REPLY_TOO_LONG = {
  kind: "failed",
  reason: `The reply is longer than ${REPLY_LIMIT} characters`,
} as const;
