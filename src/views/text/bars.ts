// Gauges of a share.
import { faint, type Line, styled, type Tone } from "./lines.ts";

export function bar(share: number, width: number, tone: Tone): Line {
  const filled = Math.min(width, Math.ceil(share * width));
  return [styled(tone, "■".repeat(filled)), faint("·".repeat(width - filled))];
}

export function spendTone(percent: number, marks: { warn_pct: number; halt_pct: number }): Tone {
  return percent >= marks.halt_pct ? "bad" : percent >= marks.warn_pct ? "warn" : "accent";
}
