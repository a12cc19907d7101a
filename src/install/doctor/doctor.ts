// Runs every check, each on its own, so that one fault never hides another.
import { HarnessError, messageOf } from "../../core/error.ts";
import type { Site } from "../site.ts";
import { checkBlock, checkFiles, checkOlderTool } from "./files.ts";
import { type Check, error, type Finding } from "./finding.ts";
import { checkConfig, checkProgram, checkProviders, checkRules } from "./project.ts";
import { checkHookLines, checkOtherSettings } from "./wiring.ts";

/** Each check, with the code under which it is reported if it cannot read what it checks. */
const CHECKS: [string, Check][] = [
  ["binary_version", checkProgram],
  ["config_invalid", checkConfig],
  ["rules_invalid", checkRules],
  ["provider_missing", checkProviders],
  ["manifest_invalid", checkFiles],
  ["block_invalid", checkBlock],
  ["older_tool", checkOlderTool],
  ["settings_invalid", checkHookLines],
  ["settings_invalid", checkOtherSettings],
];

export async function diagnose(site: Site): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [code, check] of CHECKS) {
    try {
      for await (const finding of check(site)) findings.push(finding);
    } catch (cause) {
      findings.push(error(code, messageOf(cause), cause instanceof HarnessError ? cause.hint : undefined));
    }
  }
  return findings;
}
