// Spend against the budget, call by call, with the marks at which the breaker warns and trips.
import { plural } from "../../core/text.ts";
import type { Burndown } from "../metrics.ts";
import { spendTone } from "./bars.ts";
import { compact } from "./format.ts";
import { cell, faint, type Line, styled, wrap } from "./lines.ts";

const EIGHTHS = " ▁▂▃▄▅▆▇█";
const AXIS = 11;
const WIDEST_BAR = 4;

export function burndownChart(burndown: Burndown, width: number, height: number): Line[] {
  const { budget, points, warn_pct, halt_pct } = burndown;
  const spent = points.at(-1)?.tokens;
  if (spent === undefined) return wrap(faint("No call has reported its usage yet."), width);
  const rows = Math.max(3, height - 1);
  const room = Math.max(1, width - AXIS);
  const percentOf = (tokens: number): number => 100 * tokens / budget;
  const perRow = Math.max(halt_pct, percentOf(spent)) / rows;
  const haltRow = Math.max(1, Math.ceil(halt_pct / perRow - 1e-9) - 1);
  const warnRow = Math.max(0, Math.min(haltRow - 1, Math.round(warn_pct / perRow) - 1));

  const count = Math.min(room, points.length);
  const barWidth = Math.min(WIDEST_BAR, Math.floor(room / count));
  const bars = Array.from(
    { length: count },
    (_, index) => percentOf(points[Math.ceil((index + 1) * points.length / count) - 1]?.tokens ?? 0),
  );
  const chart = Array.from({ length: rows }, (_, row): Line => {
    const limit = row === haltRow ? halt_pct : row === warnRow ? warn_pct : undefined;
    const rule = (cells: number): Line[number] =>
      limit === undefined ? " ".repeat(cells) : styled(spendTone(limit, burndown), "╌".repeat(cells));
    const label = limit === undefined ? "" : `${compact(budget * limit / 100)} ${`${limit}%`.padStart(4)}`;
    return [
      cell(faint(`${label}${limit === undefined ? "│" : "┤"}`), AXIS, "right"),
      ...bars.map((percent) => {
        const eighths = Math.min(8, Math.max(row === 0 ? 1 : 0, Math.round(8 * (percent / perRow - row))));
        const block = EIGHTHS[eighths]?.repeat(barWidth) ?? "";
        return eighths === 0 ? rule(barWidth) : styled(spendTone(percent, burndown), block);
      }),
      rule(room - count * barWidth),
    ];
  });
  const total = `${compact(spent)} (${Math.round(percentOf(spent))}%)`;
  return [...chart.reverse(), [
    cell(faint("0└"), AXIS, "right"),
    ` ${total}`,
    faint(` in ${plural(points.length, "call")}`),
  ]];
}
