// Plans `uninstall`: whatever `init` wrote and nobody has changed since goes, and all else stays.
import { catalog } from "./catalog.ts";
import { removeBlock } from "./claude_md.ts";
import { Draft } from "./draft.ts";
import { removeIfUntouched, stateOf } from "./generated.ts";
import { removeGitHook } from "./git_hook.ts";
import { MANIFESTS } from "./layout.ts";
import { readManifest } from "./manifest.ts";
import { unwireSettings } from "./settings.ts";
import type { Site } from "./site.ts";

export async function planUninstall({ root, mode, repository }: Site): Promise<Draft> {
  const draft = new Draft(root);
  const manifest = readManifest(draft, mode);
  if (mode === "local") {
    unwireSettings(draft, manifest.settings);
    removeBlock(draft, manifest);
    if (repository) await removeGitHook(draft, repository);
  }
  // A stamp still tells a generated file if the manifest is lost.
  const stamped = [...catalog(root, mode).files.keys()].filter((path) => stateOf(root, path) !== "foreign");
  for (const path of new Set([...Object.keys(manifest.files), ...stamped])) {
    removeIfUntouched(draft, path, manifest.files[path]);
  }
  draft.remove(MANIFESTS[mode]);
  draft.spareFolders.push(...manifest.folders);
  return draft;
}
