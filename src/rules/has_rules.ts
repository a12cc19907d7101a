// Cheap enough for every hook: no TOML parser and no graph.
import { join } from "node:path";
import { readText } from "../system/files.ts";

export const RULES_FILE = ".harness/rules.toml";

/** False for a file of only comments and a version. True for a broken one, so that its fault gets reported. */
export function hasRules(dir: string): boolean {
  return /^[ \t]*(?!version\s*=)[^#\s]/m.test(readText(join(dir, RULES_FILE)) ?? "");
}
