// Plans `init`. Nothing is written until the draft is applied.
import { join, relative } from "node:path";
import { CONFIG_FILE } from "../artifacts/config.ts";
import { HarnessError } from "../core/error.ts";
import { normalizeText } from "../core/text.ts";
import { VERSION } from "../system/self.ts";
import { missingFolders } from "./apply.ts";
import { type Catalog, catalog } from "./catalog.ts";
import { addBlock } from "./claude_md.ts";
import { isAhead } from "./compat.ts";
import { Draft } from "./draft.ts";
import { checksum, removeIfUntouched, stateOf } from "./generated.ts";
import { addGitHook } from "./git_hook.ts";
import { MANIFESTS } from "./layout.ts";
import { isInside, type Manifest, readManifest, writeManifest } from "./manifest.ts";
import { findOlderTool, OLDER_TOOL, retireOlderTool } from "./older_tool.ts";
import { wireSettings } from "./settings.ts";
import type { Site } from "./site.ts";
import { addConfig } from "./starter_config.ts";

export interface InstallOptions {
  /** Overwrite generated files that were edited. */
  force?: boolean;
  /** Leave the settings file to the user. */
  printSettings?: boolean;
  deny?: boolean;
  gitHook?: boolean;
}

export interface InstallPlan {
  draft: Draft;
  /** What a person will type to start a feature. */
  command: string;
}

export async function planInstall(site: Site, options: InstallOptions): Promise<InstallPlan> {
  const { root, mode, repository } = site;
  const { force = false, deny = false } = options;
  const draft = new Draft(root);
  const manifest = readManifest(draft, mode);
  assertPossible(site, manifest, options);

  const older = mode === "local" ? findOlderTool(root) : undefined;
  if (older && options.printSettings) {
    throw new HarnessError("usage", `The hooks of ${OLDER_TOOL} cannot be replaced with --print-settings`, {
      hint: "Leave the option out, or uninstall that tool first",
    });
  }
  // Settings go first, so that they never name a script that is already gone.
  if (mode === "local" && !options.printSettings) {
    wireSettings(draft, manifest.settings, { deny, isObsolete: older?.runs ?? (() => false) });
  }
  const backup = repository ? relative(root, `${repository.stateDir}/replaced`) : ".claude/.harness/replaced";
  if (older) retireOlderTool(draft, older, backup);

  const isLeaving = (path: string): boolean => older?.files.includes(path) ?? false;
  const generated = catalog(root, mode, isLeaving);
  addGenerated(draft, manifest, generated, force);
  if (mode === "local") {
    addConfig(draft, manifest);
    addBlock(draft, manifest, generated.command, force);
    if (options.gitHook) await addGitHook(draft);
    if (!repository) draft.notices.push(`${root} is not a git checkout yet. Start one with: git init`);
  }

  const written = [MANIFESTS[mode], ...draft.changes.filter((it) => !it.isBackup).map(({ path }) => path)];
  const folders = written.flatMap((path) => missingFolders(join(root, path))).map((it) => relative(root, it));
  manifest.folders = [...new Set([...manifest.folders, ...folders.filter((it) => it && isInside(it))])]
    .sort();
  writeManifest(draft, mode, { ...manifest, version: VERSION });
  return { draft, command: generated.command };
}

function assertPossible({ mode, repository }: Site, { version }: Manifest, options: InstallOptions): void {
  if (mode === "plugin" && (options.gitHook || options.printSettings || options.deny)) {
    throw new HarnessError(
      "usage",
      "--git-hook, --print-settings and --deny are for a project, not a plugin",
      {
        hint: "Leave them out, or use --mode local",
      },
    );
  }
  if (options.gitHook && !repository) {
    throw new HarnessError("usage", "--git-hook needs a git checkout", { hint: "Start one with: git init" });
  }
  if (isAhead(version) && !options.force) {
    throw new HarnessError(
      "refusal",
      `This was installed by agent-harness ${version}, and you run ${VERSION}`,
      {
        hint: "Upgrade agent-harness, or go back to its older files with --force",
      },
    );
  }
}

function addGenerated(draft: Draft, manifest: Manifest, { files, renamed }: Catalog, force: boolean): void {
  for (const [path, recorded] of Object.entries(manifest.files)) {
    if (files.has(path) || path === CONFIG_FILE) continue;
    removeIfUntouched(draft, path, recorded);
    delete manifest.files[path];
  }
  for (const [path, text] of files) {
    const current = draft.read(path);
    const state = current === undefined ? "absent" : stateOf(draft.root, path, manifest.files[path]);
    const isCurrent = normalizeText(current ?? "") === text;
    if (state === "foreign" && !isCurrent) {
      throw new HarnessError("refusal", `${path} is in the way, and agent-harness did not write it`, {
        hint: "Move it, or name another folder",
      });
    }
    if (state === "edited" && !isCurrent && !force) {
      draft.notices.push(`Kept ${path}, which you have edited; --force overwrites it`);
      continue;
    }
    if (!isCurrent) {
      draft.write(path, text, { note: state === "edited" ? "overwrites your edits" : undefined });
    }
    if (state === "absent" && renamed.has(path)) {
      draft.notices.push(`Kept your own "${renamed.get(path)}"; the harness uses ${path}`);
    }
    manifest.files[path] = checksum(text);
  }
}
