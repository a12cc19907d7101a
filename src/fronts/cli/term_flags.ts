// The flags that bound a task. `queue add`, `use --new` and `amend` share them.
import { HarnessError } from "../../core/error.ts";
import type { QuickTerms } from "../../engine/quick_plan.ts";
import type { Command } from "./command.ts";

export interface TermFlags {
  allow?: string[];
  forbid?: string[];
  forbidCommand?: string[];
  check?: string[];
  testChanges?: false | string[];
}

export function repeatable(value: string, earlier: unknown): string[] {
  return [...Array.isArray(earlier) ? earlier : [], value];
}

export function withTermFlags(command: Command, heading: string): Command {
  return command.optionsGroup(heading)
    .option("--allow <path>", "a file, folder or glob that may change", repeatable)
    .option("--forbid <path>", "one that may not, though it is inside an allowed one", repeatable)
    .option("--forbid-command <text>", "text that no command of the agent may hold", repeatable)
    .option(
      "--check <command>",
      'a command that must pass, perhaps named as in "lint: npm run lint"',
      repeatable,
    )
    .option("--test-changes <path>", "a file in which tests may be deleted or skipped", repeatable)
    .option("--no-test-changes", "ban every change to a test file")
    .optionsGroup("Options:");
}

export function termsOf({ allow, forbid, forbidCommand, check, testChanges }: TermFlags): QuickTerms {
  return { allow, forbid, forbidCommands: forbidCommand, checks: check, testChanges };
}

/** The terms of a new feature, which only a quick one has. */
export function quickTermsOf(flags: TermFlags & { track?: string }): QuickTerms {
  const terms = termsOf(flags);
  if (flags.track === "quick" || Object.values(terms).every((value) => value === undefined)) return terms;
  throw new HarnessError("usage", "Paths and checks are given on the command line for a quick task only", {
    hint: "Add --track quick; on other tracks the plan names them",
  });
}
