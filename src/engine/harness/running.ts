// A run of the queue with all that goes round it: its audit trail, its export, its pull requests and its landings.
import { messageOf } from "../../core/error.ts";
import type { Interruption } from "../../exec/system/signals.ts";
import { exportMeanwhile } from "../../views/traces/background.ts";
import { type AuditFlags, AuditTrail } from "../audit/audit_trail.ts";
import { assertCanOpenPullRequests } from "../landing/pull_request.ts";
import type { Project } from "../feature/project.ts";
import { notifyRunEnded } from "../lifecycle.ts";
import type { Fault } from "../loop/fault.ts";
import { FollowUps } from "../loop/follow_ups.ts";
import { forecast } from "../loop/forecast.ts";
import { landings } from "../loop/landings.ts";
import { type LoopOptions, type LoopResult, runLoop } from "../loop/loop.ts";
import { queueFault } from "../loop/preflight.ts";
import { pullRequests } from "../loop/pull_requests.ts";
import type { RunEnd } from "../notices/wording.ts";

export interface RunOptions extends Omit<LoopOptions, "trail" | "followUps">, AuditFlags {
  /** Opens a pull request for each committed feature. */
  pr?: boolean;
  /** Lands each one. */
  land?: boolean;
  /** Tells a signal from a crash, in the log of a run that ends at once. */
  stop?: Pick<Interruption, "exitCode">;
}

export async function runQueue(
  project: Project,
  options: RunOptions,
): Promise<{ result: LoopResult; log: AuditTrail["path"]; logFault: AuditTrail["fault"] }> {
  const { signal = new AbortController().signal, onEntry, stop = {} } = options;
  const trail = new AuditTrail(project, options);
  using _exporter = exportMeanwhile(project.repository.root, project.config, trail.level);
  if (options.pr) await assertCanOpenPullRequests(project);
  const onFault = (fault: Fault): void => {
    options.onFault?.(fault);
    void tellOfFault(project, fault, options);
  };
  const followUp = options.pr
    ? pullRequests(project, signal, onEntry)
    : options.land && landings(project, { ...options, signal });
  using followUps = followUp ? new FollowUps(project, followUp, { ...options, onFault }) : undefined;
  const result = await loggedRun(
    trail,
    stop,
    () => runLoop(project, { ...options, trail, followUps, onFault }),
  ).catch(async (error: unknown) => {
    await tellOfEnd(
      project,
      { ending: "failed", features: [], errors: [{ message: messageOf(error) }] },
      options,
    );
    throw error;
  });
  result.errors.push(...await followUps?.finish() ?? []);
  // A run that cron starts every few minutes mostly finds nothing to do.
  const isNews = options.watch || !options.only && result.features.length + result.errors.length > 0;
  if (isNews) await tellOfEnd(project, result, options);
  return { result, log: trail.path, logFault: trail.fault };
}

/** What a run would do first for each feature, and what would stop it at once. */
export async function previewQueue(
  project: Project,
  options: RunOptions,
): Promise<
  { forecasts: Awaited<ReturnType<typeof forecast>>; fault: Awaited<ReturnType<typeof queueFault>> }
> {
  if (options.autoApprove) project.config.loop.auto_approve = true;
  const forecasts = await forecast(project, options);
  return { forecasts, fault: await queueFault(project, forecasts.map(({ feature }) => feature), options) };
}

/** Of what holds up a loop that stays up. Never rejects. */
export function tellOfFault(project: Project, fault: Fault, options: RunOptions): Promise<void> {
  return tellOfEnd(project, { ending: "held_up", features: [], errors: [fault] }, options);
}

async function tellOfEnd(project: Project, end: RunEnd, { onNotice }: RunOptions): Promise<void> {
  try {
    for (const { name, outcome } of await notifyRunEnded(project, end)) {
      onNotice?.(`warning: The script ${name} ${outcome}`);
    }
  } catch (error) {
    onNotice?.(`warning: ${messageOf(error)}`);
  }
}

/** Gives a run's log its last line, whichever way the process leaves. */
async function loggedRun(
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
