// What the strict track asks for beyond the standard one, and whether a feature has it.
import { INTEGRATION } from "./chain.ts";
import type { EntryOf } from "./events.ts";
import type { Facts } from "./facts.ts";
import { type Progress, taskProgress } from "./progress.ts";

export function isStrict({ opened }: Progress): boolean {
  return opened.track === "strict";
}

/** Whether a person has signed the architecture as it stands, on its own or with a plan, and not objected since. */
export function isSignedOff({ progress, signature }: Facts): boolean {
  return progress.signedOff.includes(signature.architecture ?? "");
}

/** The security review that stands. Any later verdict on the whole change, or its reopening, voids it. */
export function securityPass(progress: Progress): EntryOf<"judged"> | undefined {
  const { done, verdicts } = taskProgress(progress, INTEGRATION);
  const last = verdicts.at(-1);
  return done && last?.source === "security" ? last : undefined;
}

/** A confirmation is of one changeset, and says nothing of any other. */
export function confirmationOf(progress: Progress, changeset: string): EntryOf<"confirmation"> | undefined {
  const last = progress.confirmations.at(-1);
  return last?.changeset === changeset && last.refusal === undefined ? last : undefined;
}

export function describeDecider({ by, relayed }: { by: string; relayed?: boolean }): string {
  return relayed ? `${by} (relayed by the host)` : by;
}
