import { join } from "node:path";
import { type Config, configSchema, storeVariable } from "../../core/config.ts";
import { FILE_LIMITS } from "../../core/limits.ts";
import { normalizeText } from "../../core/text.ts";
import { hasRules, RULES_FILE } from "./has_rules.ts";
import { readLimited } from "../../exec/system/files.ts";
import { withhold } from "../../exec/system/self.ts";
import { parseJson } from "../../core/documents/json_file.ts";
import { readScripts } from "./scripts.ts";

export const CONFIG_FILE = "harness.config.json";

/** The config of the checkout at `root`, over the defaults. The file is optional. */
export function loadConfig(root: string): Config {
  const text = readLimited(join(root, CONFIG_FILE), FILE_LIMITS.config, CONFIG_FILE) ?? "";
  const config = parseJson(text, configSchema, CONFIG_FILE, "Correct the file, then run the command again");
  // Whoever has a team's database can run commands on every worker. A shell exports it in every repository.
  for (const name of ["HARNESS_DATABASE_URL", storeVariable(config)]) if (name) withhold(name);
  return withPolicyFiles(root, config);
}

/** Adds the rules and scripts that the checkout has now. Where it has none, those in `config` stay. */
export function withPolicyFiles(root: string, config: Config): Config {
  const { scripts } = config;
  const validators = readScripts(root, "validators", scripts.validators ?? Deno.env.get("VALIDATORS_DIR"));
  const hooks = readScripts(root, "hooks", scripts.hooks ?? Deno.env.get("HOOKS_DIR"));
  const rules = hasRules(root) && readLimited(join(root, RULES_FILE), FILE_LIMITS.rules, RULES_FILE);
  return {
    ...config,
    ...rules && { rules: normalizeText(rules) },
    ...validators && { validators },
    ...hooks && { hooks },
  };
}
