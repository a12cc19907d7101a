// A feature's trace as a waterfall.
import type { Span, Trace } from "../traces/span.ts";
import { waterfall } from "../traces/waterfall.ts";
import { columns, faint, type Line, styled, type Tone } from "./lines.ts";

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

function toneOf({ level, kind }: Span): Tone {
  if (level) return level === "error" ? "bad" : "warn";
  return kind === "call" ? "accent" : kind === "check" || kind === "verdict" ? "good" : "faint";
}
