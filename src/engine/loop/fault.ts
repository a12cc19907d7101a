// What went wrong in a run, and is no feature's own doing.
import { messageOf } from "../../core/error.ts";
import { explained } from "../../exec/system/failure.ts";

export interface Fault {
  /** With none, it holds up all features. */
  feature?: string;
  message: string;
  hint?: string;
}

export function faultOf(error: unknown, feature?: string): Fault {
  return { feature, message: messageOf(error), hint: explained(error)?.hint };
}
