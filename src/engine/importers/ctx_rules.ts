// Takes over a ctx `rules.toml`, whose keys are the same as ours.
import { join, relative } from "node:path";
import { normalizeText } from "../../core/text.ts";
import { RULES_FILE } from "../../tools/project/has_rules.ts";
import { parseRules } from "../../tools/rules/rules_file.ts";
import { readText, writeAtomic } from "../../exec/system/files.ts";
import type { Project } from "../feature/project.ts";
import type { Imported, Importer } from "./importer.ts";

export const ctxImporter: Importer = {
  usualPath: ".ctx/rules.toml",
  accepts: (path) => path.endsWith(".toml") || path.endsWith("/.ctx"),
  run: (project, path) =>
    Promise.resolve([importCtxRules(project, path.endsWith(".toml") ? path : join(path, "rules.toml"))]),
};

function importCtxRules({ repository: { root } }: Project, path: string): Imported {
  const source = relative(root, path);
  const unchanged = { source, feature: null, changed: false, notes: [], next: null };
  const [theirs, ours] = [readText(path), readText(join(root, RULES_FILE))];
  if (theirs === undefined) return { ...unchanged, summary: "there is no such file" };
  if (ours !== undefined) {
    return normalizeText(ours) === normalizeText(theirs)
      ? { ...unchanged, summary: `taken over already, as ${RULES_FILE}` }
      : { ...unchanged, summary: "not taken over", notes: [`${RULES_FILE} differs, and was kept`] };
  }
  parseRules(theirs, source);
  writeAtomic(join(root, RULES_FILE), theirs);
  return { ...unchanged, changed: true, summary: `copied to ${RULES_FILE}`, next: "agent-harness check" };
}
