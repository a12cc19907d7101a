// Tells what the operating system refused, which a person can mend, from a bug.
import { HarnessError } from "../../core/error.ts";

/** A full disk, a used-up quota or a limit on file size, in the system's words or in git's. */
export function isOutOfSpace(error: unknown): error is Error {
  return error instanceof Error &&
    /No space left on device|quota exceeded|File too large/i.test(error.message);
}

/** The error as a user is to read it, or undefined for a bug. */
export function explained(error: unknown): HarnessError | undefined {
  if (isOutOfSpace(error)) {
    return new HarnessError("operational", error.message, {
      cause: error,
      hint: "Make room on the disk, then run the command again",
    });
  }
  if (error instanceof HarnessError) return error;
  if (!(error instanceof Error && /\(os error \d+\)/.test(error.message))) return undefined;
  return new HarnessError("operational", error.message, { cause: error });
}
