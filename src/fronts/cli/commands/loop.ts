import type { Command } from "commander";
import { unknownKeyWarnings } from "../../../tools/project/config_keys.ts";
import { describeSpend, totalSpend } from "../../../core/budget.ts";
import type { Entry } from "../../../core/events.ts";
import type { Facts } from "../../../core/facts.ts";
import { narrate } from "../../../views/narration.ts";
import { isAgentStep, type Step } from "../../../core/stages/stage.ts";
import { type AuditFlags, AuditTrail } from "../../../engine/audit/audit_trail.ts";
import { forecast } from "../../../engine/loop/forecast.ts";
import { type LoopResult, runLoop } from "../../../engine/loop/loop.ts";
import type { Overrides } from "../../../engine/calls/overrides.ts";
import { queueFault } from "../../../engine/loop/preflight.ts";
import { PullRequests } from "../../../engine/loop/pull_requests.ts";
import { featureIds } from "../../../engine/catalog.ts";
import { assertCanOpenPullRequests } from "../../../engine/delivery/pull_request.ts";
import { openProject, type Project } from "../../../engine/feature/project.ts";
import { readQueue } from "../../../engine/feature/queue.ts";
import { readStatuses } from "../../../engine/status.ts";
import { exportMeanwhile } from "../../../views/traces/background.ts";
import type { ProgressView } from "../../tui/live.tsx";
import { loggedRun } from "../logged_run.ts";
import { dollars, subcommand, wholeNumber } from "../options.ts";
import { notice, print, printJsonLine } from "../output.ts";
import { interruption } from "../signals.ts";
import { featureOutcome, paragraphs, PAUSED } from "../status_text.ts";
import { isTerminal } from "../terminal.ts";
import { addRunFlags } from "./loop_flags.ts";

interface Flags extends Overrides, AuditFlags {
  once?: boolean;
  dryRun?: boolean;
  autoApprove?: boolean;
  parallel?: number;
  maxCost?: number;
  failOnParked?: boolean;
  pr?: boolean;
  json?: boolean;
}

const ENDINGS: Record<LoopResult["ending"], string | undefined> = {
  finished: undefined,
  until: "Stopped at --until. To go on: agent-harness loop",
  halted: "Stopped, since no agent can be run. The queue stays as it is",
  interrupted: "Interrupted. Finished steps are kept",
  max_cost: "Stopped at --max-cost. Finished steps are kept",
  paused: PAUSED,
};

export function addLoopCommand(program: Command): void {
  const command = subcommand(
    program,
    "loop [dir]",
    "run the queue until each feature is committed or parked",
    "loop --max-cost 20",
    "loop --developer claude --reviewer codex --audit-level redacted",
    "loop --until plan",
  )
    .option("--once", "stop after one feature")
    .option("--dry-run", "show what would run next, and change nothing")
    .option("--auto-approve", "approve every plan without a person, on the record")
    .option("--parallel <n>", "run this many independent tasks and features at once", wholeNumber)
    .option("--max-cost <usd>", "stop once this run has spent so many dollars", dollars)
    .option("--pr", "push each committed feature and open its pull request, through gh")
    .option("--fail-on-parked", "exit 1 if a feature is parked at the end")
    .option("--json", "print JSON lines: each journal entry, then a summary");
  addRunFlags(command).action(async (dir: string | undefined, flags: Flags) => {
    const project = await openProject(dir);
    for (const warning of unknownKeyWarnings(project.repository.root, project.config)) {
      notice(`warning: ${warning}`);
    }
    await (flags.dryRun ? dryRun(project, flags) : loop(project, flags));
  });
}

async function loop(project: Project, flags: Flags): Promise<void> {
  using stop = interruption();
  const trail = new AuditTrail(project, flags);
  using _exporter = exportMeanwhile(project.repository.root, project.config, trail.level);
  const calls: Extract<Entry, { type: "call_ended" }>[] = [];
  if (flags.pr) await assertCanOpenPullRequests(project);
  const view = await progressView(project, flags);
  const pullRequests = flags.pr ? new PullRequests(project, stop.signal, view.onEntry) : undefined;
  const result = await loggedRun(trail, stop, () =>
    runLoop(project, {
      ...flags,
      trail,
      maxCostUsd: flags.maxCost,
      signal: stop.signal,
      onNotice: view.onNotice,
      onEntry(entry, facts) {
        if (entry.type === "call_ended" && calls.push(entry) === 1 && flags.maxCost && !entry.usage) {
          view.onNotice("This provider reports no cost, so --max-cost cannot count its calls");
        }
        view.onEntry(entry, facts);
        pullRequests?.hear(entry, facts);
      },
    })).finally(() => view.close?.());
  result.errors.push(...await pullRequests?.finish() ?? []);
  if (trail.fault) notice(`warning: The audit trail is incomplete: ${trail.fault}`);

  const all = await readStatuses(project, await featureIds(project));
  const features = all.features.filter(({ id, status }) =>
    result.features.includes(id) || (status !== "done" && status !== "abandoned")
  );
  const spend = totalSpend(calls);
  if (flags.json) {
    printJsonLine({
      type: "summary",
      ending: result.ending,
      log: trail.path,
      spend,
      features,
      errors: result.errors,
    });
  } else {
    if (calls.length > 0) notice("");
    print(paragraphs([
      ...features.map(featureOutcome),
      features.length === 0 && 'Nothing to do. Add a feature: agent-harness queue add "<request>"',
      result.features.length > 1 && `This run: ${describeSpend(spend)}`,
      ENDINGS[result.ending],
    ]));
    if (result.features.length > 0) notice(`\nLog: ${trail.path}`);
  }
  for (const { feature, message, hint } of result.errors) {
    notice(`error: ${feature ? `${feature}: ` : ""}${message}${hint ? `\nhint: ${hint}` : ""}`);
  }
  const parked = flags.failOnParked && features.some(({ status }) => status === "parked");
  Deno.exitCode = stop.exitCode ?? (result.errors.length > 0 ? 2 : parked ? 1 : 0);
}

async function progressView(project: Project, { json }: Flags): Promise<ProgressView> {
  if (json) return { onNotice: notice, onEntry: (entry, { id }) => printJsonLine({ feature: id, ...entry }) };
  if (!isTerminal(Deno.stdout, Deno.stderr)) return { onNotice: notice, onEntry: showProgress };
  return (await import("../../tui/live.tsx")).showLiveView(project);
}

function showProgress(entry: Entry, facts: Facts): void {
  const line = narrate(entry, facts);
  if (line) notice(`${new Date(entry.at).toTimeString().slice(0, 8)} ${facts.id}  ${line}`);
}

async function dryRun(project: Project, flags: Flags): Promise<void> {
  if (flags.autoApprove) project.config.loop.auto_approve = true;
  if ((await readQueue(project)).paused) return (flags.json ? notice : print)(PAUSED);
  const forecasts = await forecast(project, flags);
  if (forecasts.length === 0 && !flags.json) {
    print("Nothing is pending in the queue. For every feature and what it waits on: agent-harness status");
  }
  for (const { feature, stage, steps, held } of forecasts) {
    const action = held ? `be left, since ${held}` : steps.map(describeStep).join("; ") || "be tidied up";
    if (flags.json) printJsonLine({ type: "would_run", feature, stage, steps, held });
    else print(`${feature}: at stage ${stage}, would ${action}`);
  }
  const fault = await queueFault(project, forecasts.map(({ feature }) => feature), flags);
  if (fault) notice(`warning: The run would stop at once. ${fault.message}\nhint: ${fault.hint}`);
}

function describeStep(step: Step): string {
  if (step.kind === "park") return `park: ${step.park.question}`;
  const task = "task" in step && step.task ? ` for ${step.task}` : "";
  return `${isAgentStep(step) ? `call the ${step.role}` : `run the step "${step.kind}"`}${task}`;
}
