// Runs every check, each on its own, so that one fault never hides another.
import { HarnessError, messageOf } from "../../../core/error.ts";
import { KITS } from "../kits/kits.ts";
import type { KitName } from "../layout.ts";
import { CLAUDE_SETTINGS } from "../settings.ts";
import { installedKits, type Site } from "../site.ts";
import { checkClaudeServer, checkCodexServer, checkCodexTrust, checkPi } from "./clients.ts";
import { checkBlock, checkFiles, checkInstalled, checkOlderTool } from "./files.ts";
import { type Check, error, type Finding } from "./finding.ts";
import { checkConfig, checkKey, checkProgram, checkRules, checkSkills } from "./project.ts";
import { checkCommands, checkGit, checkIdentity, checkProviders, checkSandbox } from "./readiness.ts";
import { checkHookLines, checkOtherSettings } from "./wiring.ts";

/** A check, with the code under which it is reported if it cannot read what it checks. */
type Coded = [string, Check];

const CLIENT_CHECKS: Record<KitName, Coded[]> = {
  claude: [["server_invalid", checkClaudeServer]],
  codex: [["server_invalid", checkCodexServer], ["settings_invalid", checkCodexTrust]],
  pi: [["hook_failed", checkPi]],
  plugin: [],
};

function checksFor(site: Site): Coded[] {
  const kits = installedKits(site);
  // Claude Code's settings matter before `init` too: they may hold lines that were merged by hand.
  const byHand: Coded = ["settings_invalid", () => checkHookLines(site, "claude", CLAUDE_SETTINGS)];
  return [
    ["binary_version", checkProgram],
    ["git_outdated", checkGit],
    ["identity_missing", checkIdentity],
    ["config_invalid", checkConfig],
    ["checks_invalid", checkCommands],
    ["rules_invalid", checkRules],
    ["skill_invalid", checkSkills],
    ["provider_missing", checkProviders],
    ["sandbox_invalid", checkSandbox],
    ["key_invalid", checkKey],
    ["manifest_invalid", checkInstalled],
    ["older_tool", checkOlderTool],
    ...kits.length === 0 ? [byHand] : [],
    ...kits.flatMap((kit): Coded[] => [
      ["manifest_invalid", () => checkFiles(site, kit)],
      ...KITS[kit].blocks.map((place): Coded => ["block_invalid", () => checkBlock(site, kit, place)]),
      ...KITS[kit].hookFiles.map((
        file,
      ): Coded => ["settings_invalid", () => checkHookLines(site, kit, file)]),
      ...CLIENT_CHECKS[kit],
    ]),
    ["settings_invalid", checkOtherSettings],
  ];
}

export async function diagnose(site: Site): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [code, check] of checksFor(site)) {
    try {
      for await (const finding of await check(site)) findings.push(finding);
    } catch (cause) {
      findings.push(error(code, messageOf(cause), cause instanceof HarnessError ? cause.hint : undefined));
    }
  }
  return findings;
}
