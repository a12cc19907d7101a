import { CONFIG_FILE } from "../project/config.ts";
import { RULES_FILE } from "../project/has_rules.ts";

/** What an orchestrating agent runs. A person's commands are never allowed in advance. */
const ORCHESTRATING = ["use", "next", "submit", "complete", "status", "validate", "graph"];
const POLICY_FILES = [
  CONFIG_FILE,
  RULES_FILE,
  ".claude/settings.json",
  ".claude/settings.local.json",
];

export const ALLOW_RULES: string[] = ORCHESTRATING.map((command) => `Bash(agent-harness ${command} *)`);

/** `Edit` covers every tool that writes, whereas a `Write` rule has no effect. */
export const DENY_RULES: string[] = POLICY_FILES.map((path) => `Edit(/${path})`);
