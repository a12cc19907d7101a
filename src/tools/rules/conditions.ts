// The conditions of `--fail-on`, such as `check_violations>0,new_duplication>0`.
import { HarnessError } from "../../core/error.ts";

export const METRICS = [
  "check_violations",
  "new_duplication",
  "files_changed",
  "lines_delta",
  "symbols_added",
  "symbols_removed",
  "fan_out_delta",
  "complexity_delta",
] as const;

export type Metrics = Record<typeof METRICS[number], number>;

export const DEFAULT_FAIL_ON = "check_violations>0,new_duplication>0";

export interface Condition {
  text: string;
  holds(metrics: Metrics): boolean;
}

const OPERATORS: Record<string, (value: number, bound: number) => boolean> = {
  ">": (value, bound) => value > bound,
  ">=": (value, bound) => value >= bound,
  "<": (value, bound) => value < bound,
  "<=": (value, bound) => value <= bound,
  "==": (value, bound) => value === bound,
  "!=": (value, bound) => value !== bound,
};

export function parseConditions(list: string): Condition[] {
  return list.split(",").map((each) => each.trim()).filter((each) => each !== "").map((typed) => {
    const [, name, operator = "", bound] = /^(\w+)\s*([<>=!]+)\s*(-?\d+(?:\.\d+)?)$/.exec(typed) ?? [];
    const metric = METRICS.find((each) => each === name?.toLowerCase());
    const compare = OPERATORS[operator];
    if (metric && compare) {
      return { text: metric + operator + bound, holds: (metrics) => compare(metrics[metric], Number(bound)) };
    }
    const cause = compare
      ? `the metrics are ${METRICS.join(", ")}`
      : "expected a metric, a comparison and a number";
    throw new HarnessError("usage", `Cannot read the condition "${typed}": ${cause}`, {
      hint: `Keep the quotes, or the shell takes > for itself: --fail-on "${DEFAULT_FAIL_ON}"`,
    });
  });
}
