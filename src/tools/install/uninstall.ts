// Plans `uninstall`: whatever `init` wrote and nobody has changed since goes, and all else stays.
import { Draft } from "./draft.ts";
import { removeIfUntouched, SHARED_FILES, stateOf } from "./generated.ts";
import { removeGitHook } from "./git_hook.ts";
import { KITS } from "./kits/kits.ts";
import { type KitName, MANIFESTS, type Target } from "./layout.ts";
import { readManifest, writeManifest } from "./manifest.ts";
import { installedKits, kitsFor, type Site } from "./site.ts";

/** With no `target`, every one goes. */
export async function planUninstall(site: Site, target?: Target): Promise<Draft> {
  const draft = new Draft(site.root);
  const leaving = kitsFor(site, target);
  // The config and the git hook serve every target, so they go with the last.
  const heir = installedKits(site).find((name) => !leaving.includes(name));
  for (const name of leaving) removeKit(draft, name, heir);
  if (site.mode === "local" && site.repository && !heir) await removeGitHook(draft, site.repository);
  return draft;
}

function removeKit(draft: Draft, name: KitName, heir: KitName | undefined): void {
  const manifest = readManifest(draft, name);
  KITS[name].unwire?.(draft, manifest);
  for (const path of SHARED_FILES) {
    const checksum = manifest.files[path];
    if (!heir || !checksum) continue;
    const record = readManifest(draft, heir);
    const folders = [...record.folders, ...manifest.folders.filter((it) => path.startsWith(`${it}/`))];
    writeManifest(draft, heir, { ...record, folders, files: { ...record.files, [path]: checksum } });
    delete manifest.files[path];
  }
  // A stamp still tells a generated file if the manifest is lost.
  const stamped = [...KITS[name].files(draft.root).keys()].filter((path) =>
    stateOf(draft.root, path) !== "foreign"
  );
  for (const path of new Set([...Object.keys(manifest.files), ...stamped])) {
    removeIfUntouched(draft, path, manifest.files[path]);
  }
  draft.remove(MANIFESTS[name]);
  draft.spareFolders.push(...manifest.folders);
}
