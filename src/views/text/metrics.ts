// The metrics, for the screen and for the plain command alike.
import { describeSpend, formatCost } from "../../core/budget.ts";
import { type FeatureMetrics, type Summary, WAITING } from "../metrics.ts";
import { bar } from "./bars.ts";
import { burndownChart } from "./burndown.ts";
import { compact, duration, orUnknown, percent, specialty, UNKNOWN } from "./format.ts";
import { columns, faint, flow, type Line, section, stack, styled, wrap } from "./lines.ts";

const times = (factor: number): string => `×${factor.toFixed(1)}`;

export function summaryLines(summary: Summary, calibration: number, width: number): Line[] {
  const { spend, overhead_share, first_pass_rate, specialists, failures, seconds } = summary;
  const rows = specialists.map((each) => [
    specialty(each.specialist),
    String(each.passing_tasks),
    orUnknown(each.first_pass_rate, percent),
    orUnknown(each.tokens_per_passing_task, compact),
    orUnknown(each.cost_per_passing_task, formatCost),
    orUnknown(each.actual_to_estimate, times),
  ]);
  const heads = ["specialist", "passed", "first pass", "tokens", "cost", "vs estimate"].map(faint);
  const totals: Line[] = [
    [faint("In all "), describeSpend(spend)],
    [faint("Not on developers "), orUnknown(overhead_share, percent)],
    [faint("First pass "), orUnknown(first_pass_rate, percent)],
    [faint("Next forecast "), times(calibration)],
  ];
  return stack(
    flow(totals, "   ", width),
    section("Per passing task", rows.length > 0 ? columns([heads, ...rows], { right: [1, 2, 3, 4, 5] }) : []),
    section("Failures by class", bars(failures, String, width)),
    timeLines(seconds, width),
  );
}

export function featureLines(metrics: FeatureMetrics, width: number, chartHeight: number): Line[] {
  const rows = metrics.tasks.map(({ id, passed, attempts, estimate, actual }) => [
    id,
    attempts > 0 ? String(attempts) : UNKNOWN,
    compact(estimate),
    orUnknown(actual, compact),
    passed && actual && estimate ? styled(actual > estimate ? "warn" : "good", times(actual / estimate)) : "",
  ]);
  const heads = ["task", "attempts", "estimate", "actual", ""].map(faint);
  return stack(
    section("Burndown", burndownChart(metrics.burndown, width, chartHeight)),
    section(
      "Estimate against actual",
      rows.length > 0 ? columns([heads, ...rows], { right: [1, 2, 3, 4] }) : [],
    ),
    timeLines(metrics.seconds, width),
  );
}

export function budgetLines(features: FeatureMetrics[]): Line[] {
  const rows = features.map(({ id, spend, burndown: { budget } }) => {
    const known = spend.unknown_tokens < spend.calls || spend.tokens > 0;
    return [
      id,
      known ? `${percent(spend.tokens / budget)} of ${compact(budget)}` : UNKNOWN,
      describeSpend(spend),
    ];
  });
  return section("Budget used", columns(rows, { right: [1], limit: 60 }));
}

/** A night's wait would dwarf every stage, so it has no bar. */
function timeLines({ [WAITING]: waiting = 0, ...stages }: Record<string, number>, width: number): Line[] {
  const brief = (seconds: number): string => seconds < 10 ? `${seconds.toFixed(1)}s` : duration(seconds);
  const note = waiting >= 1 ? wrap(faint(`and ${duration(waiting)} queued, parked or held up`), width) : [];
  return section("Time per stage", [...bars(stages, brief, width), ...note]);
}

function bars(amounts: Record<string, number>, format: (amount: number) => string, width: number): Line[] {
  const entries = Object.entries(amounts);
  const most = Math.max(...Object.values(amounts));
  const room = Math.max(4, Math.min(30, width - 26));
  return columns(entries.map(([name, amount]) => [name, format(amount)]), { right: [1], limit: 14 })
    .map((row, index) => [...row, ...bar((entries[index]?.[1] ?? 0) / most, room, "accent").slice(0, 1)]);
}
