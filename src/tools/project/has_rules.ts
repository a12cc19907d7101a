// Cheap enough for every hook: no TOML parser and no graph.
import { join } from "node:path";
import { FILE_LIMITS } from "../../core/limits.ts";
import { readText, sizeOf } from "../../exec/system/files.ts";

export const RULES_FILE = ".harness/rules.toml";

/** False for a file of only comments and a version. True for a broken one, so that its fault gets reported. */
export function hasRules(dir: string): boolean {
  const path = join(dir, RULES_FILE);
  return sizeOf(path) > FILE_LIMITS.rules.bytes || /^[ \t]*(?!version\s*=)[^#\s]/m.test(readText(path) ?? "");
}
