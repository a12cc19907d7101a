import { resolve } from "node:path";
import { HarnessError } from "../../../core/error.ts";
import type { Repository } from "../../../exec/git/repository.ts";
import { report, warn } from "../../../exec/system/output.ts";
import { RULES_FILE } from "../../../tools/project/has_rules.ts";
import { DEFAULT_FAIL_ON } from "../../../tools/rules/conditions.ts";
import type { ScoreOptions } from "../../../tools/rules/score.ts";
import type { Command, Json } from "../command.ts";
import { indexProgress } from "../index_progress.ts";

interface Options extends Json {
  against?: string;
  rules?: string;
  failOn?: string;
}

export function addCommands(program: Command): void {
  program.command("check").description("check the code against the architecture rules")
    .option("--against <ref>", "report only what is new since this branch or commit")
    .option("--rules <file>", `the rules file (default: ${RULES_FILE})`)
    .json()
    .example("check --against main")
    .action(check);
  program.command("score").description("print a scorecard of the change: violations, duplication and size")
    .option("--against <ref>", "the branch or commit that the change started from (default: HEAD)")
    .option("--fail-on <conditions>", "exit 1 if any of these holds")
    .option("--rules <file>", `the rules file (default: ${RULES_FILE})`)
    .json()
    .example(`score --against main --fail-on "${DEFAULT_FAIL_ON}"`)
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
  warn(...result.warnings);
  report(options, result, renderCheck);
  if (result.violations.length > 0) Deno.exitCode = 1;
}

async function score(options: Options): Promise<void> {
  const { renderScorecard, scoreChange } = await import("../../../tools/rules/score.ts");
  const card = await scoreChange(...await locate(options));
  warn(...card.warnings);
  report(options, card, renderScorecard);
  if (card.outcome === "fail") Deno.exitCode = 1;
}

async function locate({ against, rules, failOn }: Options): Promise<[Repository, ScoreOptions]> {
  const { findRepository } = await import("../../../exec/git/repository.ts");
  const rulesFile = rules === undefined ? undefined : resolve(Deno.cwd(), rules);
  return [await findRepository(Deno.cwd()), { against, failOn, rulesFile, onProgress: indexProgress() }];
}
