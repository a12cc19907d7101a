// The terms of a quick task, written as a plan of one task. From there on it is a feature like any other.
import type { Plan } from "../core/chain.ts";
import type { Config } from "../core/config.ts";
import { NO_TEST_CHANGES, parsePlan } from "../core/documents/plan.ts";
import { withChecks, withLists } from "../core/documents/plan_edits.ts";
import { namedCheck } from "../core/documents/plan_terms.ts";
import { HarnessError } from "../core/error.ts";
import { hint } from "../core/hint.ts";
import { planProblems } from "../core/requirements.ts";

export const QUICK_TASK = "task";

export interface QuickTerms {
  /** Paths, folders and globs. By default the whole repository. */
  allow?: string[];
  forbid?: string[];
  /** Text that no command of the agent may hold. */
  forbidCommands?: string[];
  /** Each a command, or `name: command`. By default the project's checks. */
  checks?: string[];
  /** False bans any change to a test file; a list names the files in which tests may be weakened. */
  testChanges?: false | string[];
}

/** Secrets stay out even of a task that may change everything else. */
export const ALWAYS_FORBIDDEN = [".env", ".env.local"];

export function quickPlan(
  request: string,
  terms: QuickTerms,
  projectChecks: Record<string, string>,
  config: Config,
): string {
  const checks = terms.checks?.length ? withNamedChecks({}, terms.checks) : projectChecks;
  if (Object.keys(checks).length === 0) {
    throw new HarnessError(
      "usage",
      "A quick task needs a check, and this project has none that can be detected",
      {
        hint: hint`Name one, as in: ${{
          command: '--check "npm test"',
          tool: 'validation_commands ["npm test"]',
        }}`,
      },
    );
  }
  // Quoted, so that nothing in the request is read as a block of the plan.
  const skeleton = `# Task\n\n${
    request.replace(/^/gm, "> ")
  }\n\n\`\`\`task\nid: ${QUICK_TASK}\nfootprint: [.]\n\`\`\`\n`;
  const allowed = terms.allow?.length ? terms.allow : ["."];
  const plan = withChecks(
    withLists(parsePlan(skeleton), QUICK_TASK, {
      footprint: allowed,
      forbidden: [...terms.forbid ?? [], ...terms.allow?.length ? [] : ALWAYS_FORBIDDEN],
      forbidden_commands: terms.forbidCommands ?? [],
      test_changes: terms.testChanges === false ? [NO_TEST_CHANGES] : terms.testChanges ?? [],
    }),
    checks,
  );
  assertUsable(plan, config);
  return plan.text;
}

/** Adds checks as typed. One with no name is given the next free one. */
export function withNamedChecks(
  checks: Record<string, string>,
  typed: string[],
  taken: string[] = [],
): Record<string, string> {
  const all = { ...checks };
  for (const text of typed) {
    if (!/^[^\n]*\S[^\n]*$/.test(text)) {
      throw new HarnessError("usage", "A check is one line of shell", {
        hint: "Join commands with &&, or call a script",
      });
    }
    let free = "check";
    for (let number = 2; Object.hasOwn(all, free) || taken.includes(free); number++) free = `check-${number}`;
    const [name, command] = namedCheck(text) ?? [free, text.trim()];
    all[name] = command;
  }
  return all;
}

function assertUsable(plan: Plan, config: Config): void {
  const [problem] = planProblems(plan, config);
  if (problem) {
    throw new HarnessError("usage", problem.message, { hint: "Give paths from the top of the repository" });
  }
}
