// Checks what the harness needs on every front, installed or not: git, a config, rules and agents.
import { playersOf } from "../../agents/casting.ts";
import { createProvider } from "../../agents/providers.ts";
import { CONFIG_FILE, loadConfig } from "../../artifacts/config.ts";
import { unknownKeyWarnings } from "../../artifacts/config_keys.ts";
import { readSkills, skillProblems } from "../../artifacts/skills.ts";
import type { Config } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { ROLES } from "../../core/roles.ts";
import { oneLine } from "../../core/text.ts";
import { RULES_FILE } from "../../rules/has_rules.ts";
import { loadRules } from "../../rules/rules_file.ts";
import { VERSION } from "../../system/self.ts";
import type { Site } from "../site.ts";
import { detectAt } from "../starter_config.ts";
import { type Finding, info, warning } from "./finding.ts";
import { runInScratch } from "./run.ts";

export function* checkProgram({ root, mode, repository }: Site): Iterable<Finding> {
  yield info("binary_version", `agent-harness ${VERSION}`);
  if (mode === "local" && !repository) {
    yield warning("git_missing", `${root} is not a git checkout`, "Start one with: git init");
  }
}

export function* checkConfig({ root, mode }: Site): Iterable<Finding> {
  if (mode === "plugin") return;
  const config = loadConfig(root);
  for (const message of unknownKeyWarnings(root, config)) yield warning("config_unknown_key", message);
  const detected = detectAt(root);
  const checks = config.checks
    ? Object.entries(config.checks).map(([name, { command }]) => [name, command] as const)
    : Object.entries(detected.checks);
  for (const [name, command] of checks) yield info("checks", `${name}: ${oneLine(command, 300)}`);
  const setup = (config.workspace.setup ?? detected.setup)?.trim();
  if (setup) yield info("setup", `Each worktree of the loop first runs: ${oneLine(setup, 300)}`);
  if (checks.length === 0) {
    const hint = `Add "checks" to ${CONFIG_FILE}`;
    yield info("checks_missing", "Found no check, and a feature cannot complete without one", hint);
  }
}

export function* checkRules({ root, mode }: Site): Iterable<Finding> {
  if (mode === "local" && !loadRules(root)) {
    yield info("rules_missing", `There is no ${RULES_FILE}, so no architecture rule applies`);
  }
}

export function checkSkills({ root }: Site): Finding[] {
  return skillProblems(readSkills(root)).map((problem) => warning("skill_invalid", problem));
}

/** Only `loop` starts agent CLIs, so a missing one is a fault only where the config asks for it. */
export async function* checkProviders({ root, mode }: Site): AsyncIterable<Finding> {
  const config = mode === "local" ? configIfValid(root) : undefined;
  if (!config) return;
  const parts = ROLES.flatMap((role) => playersOf(config, role).map(({ provider }) => ({ role, provider })));
  for (const [name, its] of Map.groupBy(parts, ({ provider }) => provider)) {
    let code = "provider_missing";
    try {
      const provider = createProvider(name, config.providers, root);
      provider.assertAvailable();
      const version = provider.versionCommand && (await runInScratch(provider.versionCommand)).stdout;
      yield info("provider", `${name}: ${oneLine(version ?? "") || "found"}`);
      code = "provider_refused";
      for (const { role } of its) provider.assertAvailable(role);
    } catch (cause) {
      if (!(cause instanceof HarnessError)) throw cause;
      const isAskedFor = Object.values(config.roles)
        .some((role) => role?.provider === name || role?.fallback?.provider === name);
      yield (isAskedFor ? warning : info)(code, cause.message, cause.hint);
    }
  }
}

/** `checkConfig` reports a config that is not. */
function configIfValid(root: string): Config | undefined {
  try {
    return loadConfig(root);
  } catch {
    return undefined;
  }
}
