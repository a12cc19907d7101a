// A feature's change so far. Git is asked in the background, and a frame shows the last answer.
import { chainFolder } from "../../core/chain.ts";
import { messageOf } from "../../core/error.ts";
import { git } from "../../exec/git/git.ts";
import { workOf } from "../../engine/workspaces/trees.ts";
import type { Card } from "./board.ts";

let latest: { id: string; key: string; patch: string | undefined } | undefined;

/** Undefined until the first answer has come, of which `onReady` tells. */
export function patchOf(card: Card, onReady: () => void): string | undefined {
  const { id, facts: { progress: { accepted, tasks, closed } } } = card;
  const key = [id, accepted, closed?.type, ...tasks.values().map(({ work }) => work?.tree)].join();
  if (latest?.key !== key) {
    const request = latest = { id, key, patch: latest?.id === id ? latest.patch : undefined };
    readPatch(card).catch(messageOf).then((patch) => {
      request.patch = patch;
      onReady();
    });
  }
  return latest.patch;
}

async function readPatch({ id, feature, facts, status: { commit } }: Card): Promise<string> {
  const { base, accepted, tasks, closed } = facts.progress;
  if (commit) {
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
      !file.startsWith(`diff --git a/${chainFolder(id)}`)
    )
      .join("");
  }
  if (closed?.type === "completed") return "It was done in place, and not committed. See: git diff";
  if (closed) return `This feature is closed. What is left of it is in ${chainFolder(id)}`;
  const unfinished = await Promise.all(tasks.keys().map((task) => workOf(feature, facts, task)));
  return await feature.snapshots.patch(
    base.tree,
    await feature.snapshots.overlay(accepted, unfinished.flat()),
  );
}
