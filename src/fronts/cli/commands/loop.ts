import { describeSpend, totalSpend } from "../../../core/budget.ts";
import type { Entry } from "../../../core/events.ts";
import type { Facts } from "../../../core/facts.ts";
import type { Call } from "../../../core/progress.ts";
import { isAgentStep, type Step } from "../../../core/stages/stage.ts";
import type { AuditFlags } from "../../../engine/audit/audit_trail.ts";
import type { Overrides } from "../../../engine/calls/overrides.ts";
import { type Harness, openHarness } from "../../../engine/harness/harness.ts";
import type { Fault } from "../../../engine/loop/fault.ts";
import type { LoopResult } from "../../../engine/loop/loop.ts";
import { notice, print, printJsonLine, warn } from "../../../exec/system/output.ts";
import { interruption } from "../../../exec/system/signals.ts";
import { unknownKeyWarnings } from "../../../tools/project/config_keys.ts";
import { narrate } from "../../../views/narration.ts";
import { clock } from "../../../views/text/format.ts";
import { dollars, wholeNumber } from "../../shared/options.ts";
import type { ProgressView } from "../../shared/screens.ts";
import { featureOutcome, paragraphs, PAUSED } from "../../shared/status_text.ts";
import type { Command, Json } from "../command.ts";
import type { Fronts } from "../fronts.ts";
import { isTerminal } from "../terminal.ts";
import { addRunFlags } from "./loop_flags.ts";

interface Flags extends Overrides, AuditFlags, Json {
  once?: boolean;
  watch?: boolean;
  github?: boolean;
  dryRun?: boolean;
  autoApprove?: boolean;
  parallel?: number;
  maxCost?: number;
  failOnParked?: boolean;
  pr?: boolean;
}

const ENDINGS: Record<LoopResult["ending"], string | undefined> = {
  finished: undefined,
  until: "Stopped at --until. To go on: agent-harness loop",
  halted: "Stopped, since no agent can be run. The queue stays as it is",
  interrupted: "Interrupted. Finished steps are kept",
  max_cost: "Stopped at --max-cost. Finished steps are kept",
  paused: PAUSED,
};

/** The options that make no sense for a loop that stays up. */
const ONE_RUN = ["once", "until", "dryRun", "failOnParked"];

export function addCommands(program: Command, fronts: Fronts): void {
  const command = program.command("loop [dir]")
    .description("run the queue until each feature is committed or parked")
    .example("loop --max-cost 20")
    .example("loop --developer claude --reviewer codex --audit-level redacted")
    .example("loop --until plan")
    .example("loop --watch --max-cost 50")
    .exclusive("--watch", "stay up, and take requests and decisions as they come", ...ONE_RUN)
    .exclusive("--github", "as --watch, and take issues and reviews from GitHub, through gh", ...ONE_RUN)
    .option("--once", "stop after one feature")
    .option("--dry-run", "show what would run next, and change nothing")
    .option("--auto-approve", "approve every plan without a person, on the record")
    .option("--parallel <n>", "run this many independent tasks and features at once", wholeNumber)
    .option("--max-cost <usd>", "the dollars that this run may spend; with --watch, in any 24 hours", dollars)
    .option("--pr", "push each committed feature and open its pull request, through gh")
    .exclusive(
      "--land",
      "land each feature once it is committed, unless a grade is below its plan",
      "pr",
      "github",
    )
    .option("--fail-on-parked", "exit 1 if a feature is parked at the end")
    .json("print JSON lines: each journal entry, then a summary");
  addRunFlags(command).action(async (dir: string | undefined, flags: Flags) => {
    flags.watch ??= flags.github;
    const harness = await openHarness(dir);
    warn(...unknownKeyWarnings(harness.root, harness.config));
    await (flags.dryRun ? dryRun(harness, flags) : loop(harness, flags, fronts));
  });
}

async function loop(harness: Harness, flags: Flags, fronts: Fronts): Promise<void> {
  using stop = interruption();

  const calls: Pick<Call, "usage">[] = [];
  // It may refuse to begin, so it comes before the view, which takes the terminal.
  let onNotice = notice;
  await using _github = flags.github
    ? await fronts.serveGitHub(await openHarness(harness.root), (message) => onNotice(message))
    : undefined;
  const view = await progressView(harness, flags, fronts);
  onNotice = view.onNotice;
  if (flags.watch) view.onNotice("Watching the queue. To stop: Ctrl-C");
  const { result, log, logFault } = await harness.runQueue({
    ...flags,
    stop,
    maxCostUsd: flags.maxCost,
    signal: stop.signal,
    onNotice: view.onNotice,
    onFault: showFault,
    onEntry(entry, facts) {
      const isFirstCall = entry.type === "call_ended" && calls.push({ usage: entry.usage }) === 1;
      if (isFirstCall && flags.maxCost && !entry.usage) {
        view.onNotice("This provider reports no cost, so --max-cost cannot count its calls");
      }
      view.onEntry(entry, facts);
    },
  }).finally(() => view.close?.());
  if (logFault) warn(`The audit trail is incomplete: ${logFault}`);

  const features = await harness.readOutcomes(result.features);
  const { ending, errors } = result;
  const spend = totalSpend(calls);
  if (flags.json) {
    printJsonLine({ type: "summary", ending, log, spend, features, errors });
  } else {
    if (calls.length > 0) notice("");
    print(paragraphs([
      ...features.map(featureOutcome),
      features.length === 0 && 'Nothing to do. Add a feature: agent-harness queue add "<request>"',
      result.features.length > 1 && `This run: ${describeSpend(spend)}`,
      ENDINGS[ending],
    ]));
    if (result.features.length > 0) notice(`\nLog: ${log}`);
  }
  errors.forEach(showFault);
  const parked = flags.failOnParked && features.some(({ status }) => status === "parked");
  Deno.exitCode = stop.exitCode ?? (errors.length > 0 ? 2 : parked ? 1 : 0);
}

function showFault({ feature, message, hint }: Fault): void {
  notice(`error: ${feature ? `${feature}: ` : ""}${message}${hint ? `\nhint: ${hint}` : ""}`);
}

async function progressView(harness: Harness, { json, watch }: Flags, fronts: Fronts): Promise<ProgressView> {
  if (json) return { onNotice: notice, onEntry: (entry, { id }) => printJsonLine({ feature: id, ...entry }) };
  // The live view keeps its whole log, and draws while nothing happens.
  if (watch || !isTerminal(Deno.stdout, Deno.stderr)) return { onNotice: notice, onEntry: showProgress };
  return await fronts.showLiveView(harness);
}

function showProgress(entry: Entry, facts: Facts): void {
  const line = narrate(entry, facts);
  if (line) notice(`${clock(entry.at)} ${facts.id}  ${line}`);
}

async function dryRun(harness: Harness, flags: Flags): Promise<void> {
  if ((await harness.readQueue()).paused) return (flags.json ? notice : print)(PAUSED);
  const { forecasts, fault } = await harness.previewQueue({ ...flags, maxCostUsd: flags.maxCost });
  if (forecasts.length === 0 && !flags.json) {
    print("Nothing is pending in the queue. For every feature and what it waits on: agent-harness status");
  }
  for (const { feature, stage, steps, held } of forecasts) {
    const action = held ? `be left, since ${held}` : steps.map(describeStep).join("; ") || "be tidied up";
    if (flags.json) printJsonLine({ type: "would_run", feature, stage, steps, held });
    else print(`${feature}: at stage ${stage}, would ${action}`);
  }
  if (fault) warn(`The run would stop at once. ${fault.message}\nhint: ${fault.hint}`);
}

function describeStep(step: Step): string {
  if (step.kind === "park") return `park: ${step.park.question}`;
  const task = "task" in step && step.task ? ` for ${step.task}` : "";
  return `${isAgentStep(step) ? `call the ${step.role}` : `run the step "${step.kind}"`}${task}`;
}
