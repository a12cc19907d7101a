// A trace as rows of a waterfall, for the CLI and the TUI alike.
import { describeSpend, totalSpend } from "../../core/budget.ts";
import { oneLine, printable } from "../../core/text.ts";
import type { Span, Trace } from "./span.ts";

export interface Row {
  span: Span;
  /** Indented by its depth. */
  label: string;
  bar: string;
  duration: string;
  detail: string;
}

export interface WaterfallOptions {
  barWidth: number;
  /** Gives each tool call a row, where otherwise a call's row counts them. */
  tools?: boolean;
}

/** A wait for a person would squeeze all the work into one cell, so no gap is drawn longer than this. */
const LONGEST_GAP_MS = 10_000;

export function waterfall({ spans }: Trace, { barWidth, tools }: WaterfallOptions): Row[] {
  const children = Map.groupBy(spans, ({ parent }) => parent);
  const latest = spans.reduce((time, { start, end }) => Math.max(time, end ?? start), 0);
  const place = timeScale(spans, latest);
  const callsIn = (span: Span): Span[] =>
    span.kind === "call" ? [span] : (children.get(span.id) ?? []).flatMap(callsIn);

  function rowsOf(span: Span, depth: number): Row[] {
    const { start, end = latest } = span;
    const own = children.get(span.id) ?? [];
    const folded = tools ? [] : own.filter(({ kind }) => kind === "tool");
    const from = Math.min(barWidth - 1, Math.floor(place(start) * barWidth));
    const cells = Math.max(1, Math.round(place(end) * barWidth) - from);
    const isInstant = span.end === start && own.length === 0;
    const row = {
      span,
      label: "  ".repeat(depth) + oneLine(printable(labelOf(span)), 32),
      bar: (" ".repeat(from) + (isInstant ? "◆" : (span.end ? "█" : "░").repeat(cells))).padEnd(barWidth),
      duration: isInstant ? "" : formatDuration(end - start),
      detail: printable(detailOf(span, callsIn(span), folded)),
    };
    return [
      row,
      ...own.filter(({ kind }) => tools || kind !== "tool").flatMap((child) => rowsOf(child, depth + 1)),
    ];
  }
  return (children.get(undefined) ?? []).flatMap((root) => rowsOf(root, 0));
}

/** Maps the start or end of a span to 0..1. */
function timeScale(spans: Span[], latest: number): (time: number) => number {
  const changes = spans.flatMap(({ kind, start, end = latest }) => {
    const working = Number(kind === "call" || kind === "check");
    return [{ time: start, working }, { time: end, working: -working }];
  }).sort((a, b) => a.time - b.time);
  const places = new Map<number, number>();
  let [drawn, running, previous] = [0, 0, changes[0]?.time ?? 0];
  for (const { time, working } of changes) {
    drawn += running > 0 ? time - previous : Math.min(time - previous, LONGEST_GAP_MS);
    places.set(time, drawn);
    [running, previous] = [running + working, time];
  }
  return (time) => (places.get(time) ?? 0) / (drawn || 1);
}

function labelOf({ kind, name, attributes: { attempt } }: Span): string {
  if (kind === "call" && Number(attempt) > 1) return `${name} #${attempt}`;
  return kind === "check" || kind === "gate" || kind === "task" ? `${kind} ${name}` : name;
}

function detailOf(span: Span, calls: Span[], tools: Span[]): string {
  const spend = totalSpend(calls.map(({ usage = null }) => ({ usage })));
  const counts = [...Map.groupBy(tools, ({ name }) => name)]
    .map(([name, { length }]) => length > 1 ? `${name} ×${length}` : name);
  const explains = span.kind === "event" || span.level !== undefined && span.kind !== "check";
  return [
    span.status,
    spend.calls > spend.unknown_tokens && describeSpend(spend),
    span.kind === "call" && (span.model ?? span.attributes.provider),
    counts.join(", "),
    explains && oneLine(span.output?.split("\n", 1)[0] ?? "", 200),
  ].filter(Boolean).join(" · ");
}

function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)}s`;
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (value: number): string => String(value).padStart(2, "0");
  return hours > 0 ? `${hours}h${pad(minutes)}m` : `${minutes}m${pad(seconds % 60)}s`;
}
