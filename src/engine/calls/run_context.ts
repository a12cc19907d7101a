// What all the calls of one run share.
import type { AuditTrail } from "../audit/audit_trail.ts";
import { UsageLimits } from "./usage_limits.ts";
import { OverrideLog, type Overrides } from "./overrides.ts";
import { RunBudget } from "./run_budget.ts";

export interface RunContext {
  limits: UsageLimits;
  budget: RunBudget;
  overrides: Overrides;
  overrideLog: OverrideLog;
  trail?: AuditTrail;
}

export function runContext(
  options: Overrides & { maxCostUsd?: number; parallel?: number; trail?: AuditTrail } = {},
): RunContext {
  return {
    limits: new UsageLimits(),
    budget: new RunBudget(options.maxCostUsd ?? Infinity, options.parallel ?? 1),
    overrides: options,
    overrideLog: new OverrideLog(options),
    trail: options.trail,
  };
}
