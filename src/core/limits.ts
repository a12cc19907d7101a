// The sizes past which outside input is refused. A limit that only one parser has stays beside that parser.
import { HarnessError } from "./error.ts";

/** The most characters that an agent's reply may have, on any front. */
export const REPLY_LIMIT = 1_000_000;

export const REPLY_TOO_LONG = {
  kind: "failed",
  reason: `The reply is longer than ${REPLY_LIMIT} characters`,
} as const;

export const MAX_REQUEST_LENGTH = 500_000;

/** Of a path or glob in a plan, or in the rules. */
export const MAX_PATH_LENGTH = 500;

export const MAX_JSON_DEPTH = 100;

export interface FileLimit {
  bytes: number;
  /** How to get back under it. */
  remedy: string;
}

export const FILE_LIMITS = {
  config: { bytes: 1_000_000, remedy: "Move long commands into scripts" },
  ledger: { bytes: 50_000_000, remedy: "Delete its entries for features that are done or abandoned" },
  document: { bytes: 1_000_000, remedy: "Shorten it" },
  // Half a document, which leaves room for what the import adds to the file's words.
  checkpoints: { bytes: 500_000, remedy: "Move long text into the document that plan_file names" },
  rules: { bytes: 1_000_000, remedy: "Use globs in place of long lists of files" },
  script: { bytes: 200_000, remedy: "Keep it elsewhere and call it from a script" },
} satisfies Record<string, FileLimit>;

export function assertFits(name: string, size: number, { bytes, remedy }: FileLimit): void {
  if (size <= bytes) return;
  const limit = bytes < 1_000_000 ? `${bytes / 1000} KB` : `${bytes / 1_000_000} MB`;
  throw new HarnessError("operational", `${name} is over the limit of ${limit}`, {
    hint: `${remedy}, then run the command again`,
  });
}

/** A NUL gives away a binary file, or one saved as UTF-16. */
export function assertText(name: string, text: string): void {
  if (!text.includes("\0")) return;
  throw new HarnessError("operational", `${name} is not UTF-8 text`, {
    hint: "Save it as UTF-8, then run the command again",
  });
}
