// One feature at a glance: its stage, budget and health, its tasks, and what is running now.
import { describeSpend, percentSpent, priceOfAllowance } from "../../../core/budget.ts";
import { titleOf } from "../../../core/commit_message.ts";
import { blockersOf } from "../../../core/facts.ts";
import { nextSteps } from "../../../core/next_step.ts";
import { taskProgress } from "../../../core/progress.ts";
import { isAgentStep } from "../../../core/stages/stage.ts";
import { plural } from "../../../core/text.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { burndownOf } from "../../../views/metrics.ts";
import { bar, spendTone } from "../../../views/text/bars.ts";
import { compact, since, specialty } from "../../../views/text/format.ts";
import { accent, columns, faint, type Line, type Span, styled, wrap } from "../../../views/text/lines.ts";
import { liveCalls } from "../at_work.ts";
import { lastLine, logNames } from "../live_logs.ts";
import { mark, spinner, stageLines } from "./marks.ts";

export type Glance = Pick<Card, "feature" | "facts" | "status" | "activeIn">;

interface Doing {
  task: string | undefined;
  text: string;
}

const STEP_NAMES: Record<string, string> = { baseline: "set-up and checks", check: "checks" };

export function headline({ status }: Glance, width: number): Line[] {
  return wrap(styled("strong", titleOf(status.description)), width).slice(0, 2);
}

export function gauges(card: Glance, width: number): Line[] {
  const { status, facts } = card;
  const burndown = burndownOf(facts);
  const allowance = { ...status.budget, tokens: burndown.budget };
  const used = percentSpent(status.spend, allowance);
  const unmetered = status.spend.unknown_tokens > 0 && status.spend.tokens === 0;
  const label = (text: string): Span => faint(text.padEnd(8));
  const [tone, health] = status.health === "tripped"
    ? ["bad", `stopped by ${status.health_reasons.join(", ")}`] as const
    : status.warnings.length > 0
    ? ["warn", status.warnings.join("\n")] as const
    : ["good", "ok"] as const;
  return [
    ...stageLines(card, width),
    [
      label(status.approved ? "Budget" : "Limit"),
      ...bar(used / 100, width < 90 ? 12 : 24, spendTone(used, burndown)),
      ` ${unmetered ? "?" : `${Math.round(used)}%`} of ${
        priceOfAllowance(allowance, status.spend) ?? compact(burndown.budget)
      }`,
      faint(` · ${describeSpend(status.spend)}`),
    ],
    ...facts.progress.closed ? [] : wrap(styled(tone, health), width, [label("Health")]),
    ...status.hold_up ? wrap(styled("warn", status.hold_up), width, [label("Held up")]) : [],
  ];
}

/** What became of a feature that is done. */
export function endingLines(
  { facts, status: { commit, branch, next, pull_request } }: Glance,
  width: number,
): Line[] {
  const { closed, landed } = facts.progress;
  const good = (text: string): Line[] => wrap(styled("good", text), width);
  if (closed?.type === "completed") {
    return good("Completed in place. Its checks passed, and nothing was committed");
  }
  if (!commit) return [];
  return [
    ...good(`Committed ${commit.slice(0, 7)} to ${branch}`),
    ...landed?.commit ? good(`Landed on ${landed.onto} at ${landed.commit.slice(0, 7)}`) : [],
    ...pull_request ? wrap(pull_request, width, [faint("Pull request: ")]) : [],
    ...next ? wrap(accent(next), width, [faint("Press "), accent("L"), faint(" to land it, or: ")]) : [],
  ];
}

/** A row for each task, and one for whatever runs outside a task. */
export function taskLines(card: Glance): Line[] {
  const { facts, status } = card;
  const doing = doingNow(card);
  const rows = status.tasks.map(({ id, agent, status: state, attempts }): Span[] => {
    const now = doing.find(({ task }) => task === id);
    const { failure } = taskProgress(facts.progress, id);
    const blockers = blockersOf(facts, id);
    const note = state === "done"
      ? faint(attempts > 1 ? `passed at attempt ${attempts}` : "passed")
      : failure
      ? styled("warn", `${plural(attempts, "attempt")} failed (${failure.verdict.failure_class})`)
      : faint(blockers.length > 0 ? `after ${blockers.join(", ")}` : "");
    const sign = now ? spinner() : mark(state === "in_progress" ? "pending" : state);
    return [sign, id, faint(specialty(agent)), now ? accent(now.text) : note];
  });
  const others = doing.filter(({ task }) => !status.tasks.some(({ id }) => id === task));
  return [
    ...columns(rows, { limit: 20 }).map((row) => row.with(1, " ")),
    ...others.map(({ task, text }) => [spinner(), task ? ` ${task}  ` : " ", accent(text)]),
  ];
}

function doingNow(card: Glance): Doing[] {
  const { feature, facts, status } = card;
  const describe = (what: string, start: string, log: string | undefined): string =>
    [`${what} ${since(start)}`, lastLine(feature, log)].filter(Boolean).join(" · ");
  const calls = liveCalls(card)
    .map(({ role, task, at }) => ({ task, text: describe(role, at, task ?? role) }));
  if (status.status !== "running" || facts.progress.holdUp) return calls;
  // The other steps have no entry for their start, so they are known by being next.
  const steps = nextSteps(facts).steps.flatMap((step) => {
    const task = "task" in step ? step.task : undefined;
    if (step.kind === "park" || (calls.length > 0 && (isAgentStep(step) || !task))) return [];
    const what = isAgentStep(step) ? "preparing" : STEP_NAMES[step.kind] ?? step.kind.replaceAll("_", " ");
    const log = step.kind === "check" ? task : logNames(feature, facts.progress.updatedAt)[0];
    return [{ task, text: describe(what, facts.progress.updatedAt, log) }];
  });
  return calls.length > 0 ? [...calls, ...steps] : steps.slice(0, facts.config.loop.parallel);
}
