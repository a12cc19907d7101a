// A feature's change, as a patch.
import { join } from "node:path";
import { chainFolder, recordPath } from "../../core/chain.ts";
import { commitOf } from "../../core/progress.ts";
import { git } from "../../exec/git/git.ts";
import { exists } from "../../exec/system/files.ts";
import { ABANDONED_PATCH } from "../closing.ts";
import { assertOpen } from "../decisions/decide.ts";
import type { Feature } from "../feature/feature.ts";
import { workedTree } from "../workspaces/trees.ts";

/** The work that has passed, with the tree that it makes. */
export async function acceptedPatch(feature: Feature): Promise<{ changeset: string; patch: string }> {
  assertOpen(feature.facts());
  const { base, accepted: changeset } = feature.facts().progress;
  return { changeset, patch: await feature.snapshots.patch(base.tree, changeset) };
}

/** With unfinished work too. */
export async function patchSoFar(feature: Feature): Promise<string> {
  const facts = feature.facts();
  const { id } = facts;
  const { base, closed } = facts.progress;
  const commit = commitOf(facts.progress);
  if (commit) {
    await feature.project.team?.receive(feature);
    const options = ["-r", "-p", "-M", "--no-ext-diff", "--no-textconv"];
    // From the base, since each task may have a commit of its own.
    const patch = await git(feature.home, [
      "-c",
      "core.quotePath=false",
      "diff-tree",
      ...options,
      base.commit,
      commit,
    ]);
    return patch.split(/^(?=diff --git )/m).filter((file) =>
      ![chainFolder(id), `${recordPath(id)} `].some((own) => file.startsWith(`diff --git a/${own}`))
    )
      .join("");
  }
  if (closed?.type === "completed") return "It was done in place, and not committed. See: git diff";
  if (closed) {
    return await feature.project.team?.patchOf(id) ??
      `This feature is closed. What is left of it is in ${chainFolder(id)}`;
  }
  return await feature.snapshots.patch(base.tree, await workedTree(feature));
}

/** The file in its folder that holds an abandoned feature's work, if it had any. */
export function abandonedPatch({ folder }: Feature): string | undefined {
  return exists(join(folder, ABANDONED_PATCH)) ? ABANDONED_PATCH : undefined;
}
