// Figures short enough for a column, and other small pieces of text.
import { formatCost, type Spend } from "../../core/budget.ts";
import { HarnessError, messageOf } from "../../core/error.ts";

export const UNKNOWN = "–";

export function compact(value: number): string {
  if (value >= 999_500) return `${Number((value / 1e6).toFixed(1))}M`;
  return value >= 1000
    ? `${Number((value / 1e3).toFixed(value < 10_000 ? 1 : 0))}k`
    : String(Math.round(value));
}

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole}s`;
  const [large, small] = whole < 3600 ? ["m", "s"] : ["h", "m"];
  const amount = whole < 3600 ? whole : Math.floor(whole / 60);
  return `${Math.floor(amount / 60)}${large}${String(amount % 60).padStart(2, "0")}${small}`;
}

export function since(at: string): string {
  return duration((Date.now() - Date.parse(at)) / 1000);
}

export function clock(at: string): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function orUnknown(value: number | null, format: (value: number) => string): string {
  return value === null ? UNKNOWN : format(value);
}

/** Dollars where they are known, and otherwise tokens. */
export function briefSpend({ tokens, cost_usd }: Spend): string {
  return cost_usd > 0 ? formatCost(cost_usd) : tokens > 0 ? compact(tokens) : "";
}

export function specialty(agent: string | null): string {
  return agent?.replace(/^specialist-/, "") ?? "";
}

export function describeError(error: unknown): string {
  return [messageOf(error), ...error instanceof HarnessError && error.hint ? [error.hint] : []].join("\n");
}
