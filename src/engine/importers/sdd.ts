// Takes over the skills, the test commands and the map's narrative of an sdd-harness `.sdd/` folder.
import { applyEdits, modify, parse } from "jsonc-parser";
import { basename, dirname, join, relative } from "node:path";
import { z } from "zod";
import { CONFIG_FILE } from "../../tools/project/config.ts";
import { parseJson } from "../../core/documents/json_file.ts";
import { skillFiles, SKILLS_FOLDER } from "../../tools/project/skills.ts";
import { LONGEST_TIMEOUT } from "../../core/config.ts";
import { normalizeText, plural } from "../../core/text.ts";
import { exists, listFolder, readText, writeAtomic } from "../../exec/system/files.ts";
import { MAX_NARRATIVE_LENGTH, NARRATIVE_FILE } from "../narrative.ts";
import type { Project } from "../feature/project.ts";
import type { Imported, Importer } from "./importer.ts";

const suiteSchema = z.object({
  enabled: z.boolean().default(true),
  command: z.string().trim().default(""),
  timeout: z.number().positive().max(LONGEST_TIMEOUT).optional(),
  base_url: z.string().optional(),
});
const configSchema = z.object({
  tests: z.object({ unit: suiteSchema.optional(), integration: suiteSchema.optional() }).default({}),
});

const MAP = "codebase/map.md";

type Suites = z.infer<typeof configSchema>["tests"];

export const sddImporter: Importer = {
  usualPath: ".sdd",
  accepts: (path) => basename(folderOf(path)) === ".sdd",
  run: (project, path) => Promise.resolve([importSdd(project, folderOf(path))]),
};

/** Naming its `config.json` or its `skills/` means the folder. */
function folderOf(path: string): string {
  return basename(dirname(path)) === ".sdd" ? dirname(path) : path;
}

function importSdd(project: Project, folder: string): Imported {
  const { root } = project.repository;
  const source = relative(root, folder);
  // Read first, so that a broken file leaves nothing half done.
  const { tests } = parseJson(
    readText(join(folder, "config.json")) ?? "",
    configSchema,
    join(source, "config.json"),
    "Correct the file, then import again",
  );
  const notes: string[] = [];
  const copy = (from: string, to: string): boolean => copyOnce(join(folder, from), root, to, notes);
  const skills = skillFiles(join(folder, "skills"))
    .filter((name) => copy(join("skills", name), `${SKILLS_FOLDER}/${name}`)).length;
  const hasMap = exists(join(folder, MAP)) && copy(MAP, NARRATIVE_FILE);
  if (hasMap && (readText(join(folder, MAP)) ?? "").length > MAX_NARRATIVE_LENGTH) {
    notes.push(`Prompts take only the first ${MAX_NARRATIVE_LENGTH} characters of ${NARRATIVE_FILE}`);
  }
  const checks = addChecks(project, tests, notes);
  const changed = skills + checks > 0 || hasMap;
  if (changed && listFolder(join(folder, "tasks")).length > 0) {
    notes.push(`${source}/tasks/ stays as it is; queue an unfinished task again with --track strict`);
  }
  return {
    source,
    feature: null,
    changed,
    summary: changed
      ? `took over ${hasMap ? "the map, " : ""}${plural(skills, "skill")} and ${plural(checks, "check")}`
      : "nothing new to take over",
    notes,
    next: changed ? 'agent-harness queue add "<request>" --track strict' : null,
  };
}

/** Returns whether it was copied. A file that is there already is kept. */
function copyOnce(from: string, root: string, target: string, notes: string[]): boolean {
  const to = join(root, target);
  const isNew = !exists(to);
  if (isNew) writeAtomic(to, Deno.readFileSync(from));
  else if (normalizeText(readText(to) ?? "") !== normalizeText(readText(from) ?? "")) {
    notes.push(`${target} differs, and was kept`);
  }
  return isNew;
}

/** Edits the config's text, so that its comments and its other keys stay. */
function addChecks({ repository, config }: Project, suites: Suites, notes: string[]): number {
  const path = join(repository.root, CONFIG_FILE);
  let text = readText(path)?.trim() ? Deno.readTextFileSync(path).replace(/^\uFEFF/, "") : "{}\n";
  // From the text, since a check that is switched off is not in the config.
  const taken = Object.keys(parse(text)?.checks ?? {});
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  let added = 0;
  for (const [name, { enabled, ...check }] of Object.entries(suites)) {
    if (!check.command) continue;
    const same = Object.values(config.checks ?? {}).some(({ command }) => command === check.command);
    if (!enabled) notes.push(`The ${name} tests are switched off, and were left out`);
    else if (taken.includes(name)) {
      if (!same) notes.push(`checks.${name} in ${CONFIG_FILE} differs, and was kept`);
    } else if (!same) {
      text = applyEdits(text, modify(text, ["checks", name], check, { formattingOptions }));
      added++;
    }
  }
  if (added === 0) return 0;
  writeAtomic(path, text);
  if (!config.checks) notes.push(`The checks in ${CONFIG_FILE} now stand in for those that were detected`);
  return added;
}
