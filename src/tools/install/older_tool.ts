// Finds and retires an installation of loop-engineering-harness. Its config and specs/ carry over as they are.
import { join } from "node:path";
import { exists, listFolder, readText } from "../../exec/system/files.ts";
import { MANIFEST, MARKDOWN, OLDER_TOOL, PYTHON } from "../../interop/loop_harness_install.ts";
import { CLAUDE_MD, findBlock } from "./block.ts";
import type { Draft } from "./draft.ts";
import { CLASH_SUFFIX, MANIFESTS, STAMP } from "./layout.ts";
import { SETTINGS_FILE } from "./settings.ts";

export interface OlderInstallation {
  files: string[];
  /** Whether a hook's command runs one of its scripts. */
  runs(command: string): boolean;
}

export function findOlderTool(root: string): OlderInstallation | undefined {
  const read = (path: string): string => readText(join(root, path)) ?? "";
  const isThere = (path: string): boolean => exists(join(root, path));
  const hasMarkedHooks = /\.claude\/hooks\/[\w.-]+\.py\\"",\s*"_harness"/.test(read(SETTINGS_FILE));
  if (!isThere(MANIFEST) && !hasMarkedHooks) return undefined;

  // Where its file had to give way, the one with the plain name is the user's.
  const own = (stem: string, extension: string): string =>
    isThere(stem + CLASH_SUFFIX + extension) ? stem + CLASH_SUFFIX + extension : stem + extension;
  const scripts = PYTHON.map((stem) => own(stem, ".py"));
  const prompts = isThere(MANIFESTS.claude) ? [] : MARKDOWN.map((stem) => own(stem, ".md"));
  const flags = listFolder(join(root, ".claude/.harness")).filter(({ name }) => name.endsWith(".flag"))
    .map(({ name }) => `.claude/.harness/${name}`);
  return {
    files: [...scripts, ...prompts, ...flags, MANIFEST].filter((path) =>
      isThere(path) && !STAMP.test(read(path))
    ),
    runs: (command) => scripts.some((path) => command.includes(`$CLAUDE_PROJECT_DIR/${path}`)),
  };
}

/** It kept no checksums, so any of its files may hold the user's edits. Each is copied to `backup` first. */
export function retireOlderTool(draft: Draft, { files }: OlderInstallation, backup: string): void {
  const block = findBlock(CLAUDE_MD, draft.read(CLAUDE_MD.file) ?? "");
  for (const path of block?.state === "older" ? [CLAUDE_MD.file, ...files] : files) {
    draft.write(join(backup, path), draft.read(path), { isBackup: true });
  }
  for (const path of files) draft.remove(path, `from ${OLDER_TOOL}`);
  draft.spareFolders.push(".claude/hooks", ".claude/scripts", ".claude/.harness");
  draft.notices.push(`This replaces ${OLDER_TOOL}. Copies of its files go to ${backup}`);
}
