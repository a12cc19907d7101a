import { AUDIT_LEVELS, type Config } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";

/** How much of prompts and agent output is kept. It never changes what an agent is told. */
export type AuditLevel = typeof AUDIT_LEVELS[number];

const VARIABLE = "HARNESS_AUDIT_LEVEL";

/** The flag, then the environment, then the config. */
export function auditLevel(config: Config, flag?: string): AuditLevel {
  const given = flag ?? (Deno.env.get(VARIABLE)?.trim() || config.audit.level);
  const level = AUDIT_LEVELS.find((name) => name === given.toLowerCase());
  if (level) return level;
  const source = flag === undefined ? VARIABLE : "--audit-level";
  throw new HarnessError("usage", `${source} is "${given}", which is not an audit level`, {
    hint: `Use one of: ${AUDIT_LEVELS.join(", ")}`,
  });
}
