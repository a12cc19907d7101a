// What follows a feature's last journal entry. Each part can be repeated, so a crash in between loses nothing.
import { join } from "node:path";
import { chainFolder, recordPath } from "../core/chain.ts";
import { JOURNAL_FILE } from "../core/documents/journal.ts";
import type { Facts } from "../core/facts.ts";
import { commitOf } from "../core/progress.ts";
import { pin } from "../exec/git/commit.ts";
import { unexclude } from "../exec/git/exclude.ts";
import { git, joinNul, splitNul } from "../exec/git/git.ts";
import { exists, listFolder, remove, removeHalfWritten } from "../exec/system/files.ts";
import { handOver } from "../views/traces/background.ts";
import { ViewWriter } from "../views/view_writer.ts";
import { noteActuals } from "./feature/calibration.ts";
import { keepCases } from "./feature/cases.ts";
import type { Feature } from "./feature/feature.ts";
import { syncQueue } from "./feature/queue.ts";
import { workedTree } from "./workspaces/trees.ts";
import { knownSecrets } from "../tools/secrets/known_secrets.ts";
import { redact } from "../tools/secrets/redact.ts";

export const ABANDONED_PATCH = "abandoned.patch";

export async function tidyUp(feature: Feature): Promise<void> {
  const facts = feature.facts();
  const { closed } = facts.progress;
  const commit = commitOf(facts.progress);
  if (commit) await clearTheWayForMerge(feature, commit);
  if (closed?.type === "completed") new ViewWriter(feature.folder).writeLast(facts, feature.entries());
  if (closed?.type === "committed") noteActuals(feature.project, facts);
  if (
    closed?.type === "abandoned" && (feature.snapshots.exist || await feature.project.team?.hasWork(feature))
  ) {
    await keepWork(feature, facts);
  }
  await keepCases(feature);
  await feature.project.team?.close(feature);
  feature.snapshots.prune();
  await pin(feature.project.repository.root, feature.id);
  remove(join(feature.dir, "live"));
  handOver(feature.project.repository.root, feature.project.config);
  // Last, since a feature that the queue still calls pending is picked up and tidied again.
  await syncQueue(feature);
}

/** A copy in the checkout of what the commit carries would stop `git merge`. Documents that it does not carry stay. */
async function clearTheWayForMerge(feature: Feature, commit: string): Promise<void> {
  const { project, id, home, folder } = feature;
  const inCommit = splitNul(
    await git(home, ["ls-tree", "-r", "-z", "--name-only", commit, "--", chainFolder(id)]),
  );
  const hasChain = inCommit.includes(chainFolder(id) + JOURNAL_FILE);
  const own = [recordPath(id), ...hasChain ? [chainFolder(id)] : []];
  // Listed first, since a landing beside this may check them out at any moment.
  const copies = [recordPath(id), ...hasChain ? [...inCommit, `${chainFolder(id)}.current.json`] : []]
    .map((path) => join(home, path)).filter(exists);
  const tracked = splitNul(await git(home, ["ls-files", "-z", "--", ...own]));
  for (const path of copies) remove(path);
  if (hasChain) removeIfEmpty(folder);
  else new ViewWriter(folder).writeLast(feature.facts(), feature.entries());
  if (tracked.length > 0) {
    await git(home, ["checkout-index", "--force", "-z", "--stdin"], { input: joinNul(tracked) });
  }
  for (const path of own) unexclude(project.repository, path);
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
  const { id, project, snapshots } = feature;
  await project.team?.keepPatch(
    id,
    await redact(await snapshots.patch(base.tree, tree), knownSecrets(project)),
  );
}
