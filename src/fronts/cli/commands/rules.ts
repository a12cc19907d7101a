import { resolve } from "node:path";
import type { Command } from "commander";
import { HarnessError } from "../../../core/error.ts";
import type { Repository } from "../../../exec/git/repository.ts";
import type { ScoreOptions } from "../../../tools/rules/score.ts";
import { DEFAULT_FAIL_ON } from "../../../tools/rules/conditions.ts";
import { RULES_FILE } from "../../../tools/project/has_rules.ts";
import { indexProgress } from "../index_progress.ts";
import { notice, report } from "../../../exec/system/output.ts";

interface Options {
  against?: string;
  rules?: string;
  failOn?: string;
  json?: boolean;
}

export function addRulesCommands(program: Command): void {
  program.command("check").description("check the code against the architecture rules")
    .option("--against <ref>", "report only what is new since this branch or commit")
    .option("--rules <file>", `the rules file (default: ${RULES_FILE})`)
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  agent-harness check --against main")
    .action(check);
  program.command("score").description("print a scorecard of the change: violations, duplication and size")
    .option("--against <ref>", "the branch or commit that the change started from (default: HEAD)")
    .option("--fail-on <conditions>", "exit 1 if any of these holds")
    .option("--rules <file>", `the rules file (default: ${RULES_FILE})`)
    .option("--json", "print JSON")
    .addHelpText("after", `\nExample:\n  agent-harness score --against main --fail-on "${DEFAULT_FAIL_ON}"`)
    .action(score);
}

async function check(options: Options): Promise<void> {
  const { checkRules, renderCheck } = await import("../../../tools/rules/check.ts");
  const result = await checkRules(...await locate(options));
  if (result.rules_file === null) {
    throw new HarnessError("operational", `There is no ${RULES_FILE} in this repository`, {
      hint: "Write one, or name another file: agent-harness check --rules FILE",
    });
  }
  for (const warning of result.warnings) notice(`warning: ${warning}`);
  report(options, result, renderCheck);
  if (result.violations.length > 0) Deno.exitCode = 1;
}

async function score(options: Options): Promise<void> {
  const { renderScorecard, scoreChange } = await import("../../../tools/rules/score.ts");
  const card = await scoreChange(...await locate(options));
  for (const warning of card.warnings) notice(`warning: ${warning}`);
  report(options, card, renderScorecard);
  if (card.outcome === "fail") Deno.exitCode = 1;
}

async function locate({ against, rules, failOn }: Options): Promise<[Repository, ScoreOptions]> {
  const { findRepository } = await import("../../../exec/git/repository.ts");
  const rulesFile = rules === undefined ? undefined : resolve(Deno.cwd(), rules);
  return [await findRepository(Deno.cwd()), { against, failOn, rulesFile, onProgress: indexProgress() }];
}
