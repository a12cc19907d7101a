// Gives a run's log its last line, whichever way the process leaves.
import { messageOf } from "../../core/error.ts";
import type { AuditTrail } from "../../engine/audit/audit_trail.ts";
import type { LoopResult } from "../../engine/loop/loop.ts";
import type { Interruption } from "./signals.ts";

export async function loggedRun(
  trail: AuditTrail,
  stop: Pick<Interruption, "exitCode">,
  run: () => Promise<LoopResult>,
): Promise<LoopResult> {
  // A second signal and an uncaught error end the process without unwinding this function.
  const unwound = new AbortController();
  for (const name of ["unload", "error", "unhandledrejection"]) {
    addEventListener(name, () => {
      unwound.abort();
      trail.endAtOnce(stop.exitCode ? "interrupted" : "failed");
    }, { signal: unwound.signal });
  }
  const result = await run().finally(() => unwound.abort()).catch(async (error: unknown) => {
    await trail.end("failed", { errors: [{ message: messageOf(error) }] });
    throw error;
  });
  const { ending, features, errors } = result;
  await trail.end(errors.length > 0 && ending === "finished" ? "failed" : ending, { features, errors });
  return result;
}
