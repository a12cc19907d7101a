import type { CheckResult } from "./events.ts";

export function describeFailedChecks(results: CheckResult[]): string[] {
  return results.filter((result) => !result.passed)
    .map(({ name, command, outcome, output }) =>
      `Check "${name}" (${command}) ${outcome}\n${output}`.trimEnd()
    );
}
