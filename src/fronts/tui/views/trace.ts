// A feature's trace as a waterfall.
import { traceFrom } from "../../../engine/traces/traces.ts";
import type { Span, Trace } from "../../../views/traces/span.ts";
import { waterfall } from "../../../views/traces/waterfall.ts";
import type { Card } from "../board.ts";
import { columns, faint, type Line, styled, type Tone } from "../lines.ts";

const known = new WeakMap<Card, Trace>();

export function traceLines(trace: Trace, width: number, tools = false): Line[] {
  const barWidth = Math.max(8, Math.min(40, Math.floor(width / 5)));
  const rows = waterfall(trace, { barWidth, tools }).map(({ span, label, bar, duration, detail }) => [
    styled(span.kind === "feature" || span.kind === "stage" ? "strong" : undefined, label),
    styled(toneOf(span), bar),
    faint(duration),
    styled(span.level && toneOf(span), detail),
  ]);
  return columns(rows, { right: [2], limit: Math.max(28, barWidth) });
}

/** None for a feature that has no journal yet. */
export function cardTraceLines(card: Card, width: number): Line[] {
  if (!card.feature.exists && !card.facts.progress.closed) return [];
  const trace = known.get(card) ?? traceFrom(card.feature, card.status.status === "running").trace;
  known.set(card, trace);
  return traceLines(trace, width);
}

function toneOf({ level, kind }: Span): Tone {
  if (level) return level === "error" ? "bad" : "warn";
  return kind === "call" ? "accent" : kind === "check" || kind === "verdict" ? "good" : "faint";
}
