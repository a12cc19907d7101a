// What follows a feature's last journal entry. Each part can be repeated, so a crash in between loses nothing.
import { join } from "node:path";
import { filesUnder } from "../store/documents.ts";
import { chainFolder } from "../core/chain.ts";
import type { Facts } from "../core/facts.ts";
import { pin } from "../exec/git/commit.ts";
import { unexclude } from "../exec/git/exclude.ts";
import { askGit, git, joinNul, splitNul } from "../exec/git/git.ts";
import { listFolder, remove, removeHalfWritten } from "../exec/system/files.ts";
import { handOver } from "../views/traces/background.ts";
import type { Feature } from "./feature/feature.ts";
import { syncQueue } from "./feature/queue.ts";
import { noteActuals } from "./feature/calibration.ts";
import { keepCases } from "./feature/cases.ts";
import { workedTree } from "./workspaces/trees.ts";

export const ABANDONED_PATCH = "abandoned.patch";

export async function tidyUp(feature: Feature): Promise<void> {
  const facts = feature.facts();
  const { closed } = facts.progress;
  if (closed?.type === "committed" && closed.commit) await clearTheWayForMerge(feature, closed.commit);
  if (closed?.type === "committed") noteActuals(feature.project, facts);
  if (closed?.type === "abandoned" && feature.snapshots.exist) await keepWork(feature, facts);
  await keepCases(feature);
  await feature.project.team?.close(feature);
  feature.snapshots.prune();
  await pin(feature.project.repository.root, feature.id);
  remove(join(feature.dir, "live"));
  handOver(feature.project.repository.root, feature.project.config);
  // Last, since a feature that the queue still calls pending is picked up and tidied again.
  await syncQueue(feature);
}

/** A copy of the chain in the checkout would stop `git merge`. It stays only if a commit made by hand lacks it. */
async function clearTheWayForMerge({ project, id, home, folder }: Feature, commit: string): Promise<void> {
  if (!await askGit(home, ["ls-tree", commit, "--", chainFolder(id)])) return;
  const tracked = splitNul(await git(home, ["ls-files", "-z", "--", chainFolder(id)]));
  for (const name of [...filesUnder(folder), ".current.json"]) remove(join(folder, name));
  removeIfEmpty(folder);
  if (tracked.length > 0) {
    await git(home, ["checkout-index", "--force", "-z", "--stdin"], { input: joinNul(tracked) });
  }
  unexclude(project.repository, chainFolder(id));
}

function removeIfEmpty(folder: string): void {
  removeHalfWritten(folder);
  for (const { name, isDirectory } of listFolder(folder)) if (isDirectory) removeIfEmpty(join(folder, name));
  if (listFolder(folder).length === 0) remove(folder);
}

/** The work was paid for, so it is left as a patch beside the chain. */
async function keepWork(feature: Feature, facts: Facts): Promise<void> {
  const { base } = facts.progress;
  const tree = await workedTree(feature);
  if (tree === base.tree) return;
  await feature.snapshots.savePatch(base.tree, tree, join(feature.folder, ABANDONED_PATCH));
}
