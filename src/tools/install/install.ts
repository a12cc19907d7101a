// Plans `init`. Nothing is written until the draft is applied.
import { join, relative } from "node:path";
import { HarnessError } from "../../core/error.ts";
import { VERSION } from "../../exec/system/self.ts";
import { missingFolders } from "./apply.ts";
import { isAhead } from "./compat.ts";
import { Draft } from "./draft.ts";
import { addGitHook } from "./git_hook.ts";
import type { InstallOptions } from "./kits/kit.ts";
import { KITS } from "./kits/kits.ts";
import { MANIFESTS, type Target } from "./layout.ts";
import { isInside, type Manifest, readManifest, writeManifest } from "./manifest.ts";
import { kitsFor, type Site } from "./site.ts";
import { addConfig } from "./starter_config.ts";

export interface InstallPlan {
  draft: Draft;
  /** What the person has to do once it is applied. */
  next: string;
}

export async function planInstall(site: Site, target: Target, options: InstallOptions): Promise<InstallPlan> {
  const { root, mode, repository } = site;
  const [name = target] = kitsFor(site, target);
  const draft = new Draft(root);
  const manifest = readManifest(draft, name);
  assertPossible(site, target, manifest, options);

  const next = KITS[name].install(draft, manifest, options, site);
  if (mode === "local") {
    await addConfig(draft, manifest);
    if (options.gitHook) await addGitHook(draft);
    if (!repository) draft.notices.push(`${root} is not a git checkout yet. Start one with: git init`);
  }

  const written = [MANIFESTS[name], ...draft.changes.filter((it) => !it.isBackup).map(({ path }) => path)];
  const folders = written.flatMap((path) => missingFolders(join(root, path))).map((it) => relative(root, it));
  manifest.folders = [...new Set([...manifest.folders, ...folders.filter((it) => it && isInside(it))])]
    .sort();
  writeManifest(draft, name, { ...manifest, version: VERSION });
  return { draft, next };
}

function assertPossible(
  { mode, repository }: Site,
  target: Target,
  { version }: Manifest,
  options: InstallOptions,
): void {
  if (mode === "plugin" && (options.gitHook || options.printSettings || options.deny)) {
    const message = "--git-hook, --print-settings and --deny are for a project, not a plugin";
    throw new HarnessError("usage", message, { hint: "Leave them out, or use --mode local" });
  }
  if (target !== "claude" && (options.printSettings || options.deny)) {
    throw new HarnessError("usage", "--print-settings and --deny are for Claude Code's settings", {
      hint: "Leave them out, or use --target claude",
    });
  }
  if (options.gitHook && !repository) {
    throw new HarnessError("usage", "--git-hook needs a git checkout", { hint: "Start one with: git init" });
  }
  if (isAhead(version) && !options.force) {
    const hint = "Upgrade agent-harness, or go back to its older files with --force";
    const message = `This was installed by agent-harness ${version}, and you run ${VERSION}`;
    throw new HarnessError("refusal", message, { hint });
  }
}
