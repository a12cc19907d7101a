// What has to be true after a campaign. Apart from `verify` and the statuses, it is read from git and the system.
import { join } from "node:path";
import { filesUnder } from "../../src/store/documents.ts";
import { sha256 } from "../../src/core/documents/signature.ts";
import { configSchema } from "../../src/core/config.ts";
import { messageOf } from "../../src/core/error.ts";
import { workspaceRoot } from "../../src/exec/places.ts";
import type { Project } from "../../src/engine/feature/project.ts";
import { readQueue } from "../../src/engine/feature/queue.ts";
import { readStatus } from "../../src/engine/status.ts";
import { verify } from "../../src/engine/verify/verify.ts";
import { listFolder, readText } from "../../src/exec/system/files.ts";
import type { Site } from "./site.ts";
import { processesWith } from "../tools.ts";

/** What is staged, edited and untracked. */
export async function usersEdits(site: Site): Promise<string> {
  return [
    await site.git("status", "--porcelain", "--untracked-files=all"),
    await site.git("diff", "--cached"),
    await site.git("diff"),
  ].join("\n");
}

/** The branch, the index, and every file that git does not ignore. */
export async function checkoutState(site: Site): Promise<string> {
  const files = filesUnder(site.root).filter((path) =>
    !/^specs\/(_(queue|answers)\.json$|f\d+\/)/.test(path)
  );
  return [
    await site.git("status", "--porcelain=2", "--branch", "--show-stash", "--untracked-files=all"),
    await site.git("ls-files", "--stage"),
    ...files.map((path) => `${path}: ${readText(join(site.root, path))}`),
  ].join("\n");
}

export async function violationsIn(
  site: Site,
  project: Project,
  ids: string[],
  checkoutBefore: string,
): Promise<string[]> {
  const violations = leftovers(site);
  const queued = (await readQueue(project)).features.map(({ id, status }) => `${id} ${status}`);
  if (queued.join() !== ids.map((id) => `${id} done`).join()) {
    violations.push("The queue does not list each feature once, in order, as done");
  }
  for (const id of ids) {
    const fault = await faultOf(site, project, id).catch(messageOf);
    if (fault) violations.push(`${id}: ${fault}`);
  }
  const checkout = await checkoutState(site);
  if (checkout !== checkoutBefore) violations.push(`The checkout has changed:\n${checkout.slice(0, 2000)}`);
  return violations;
}

export function leftovers(site: Site): string[] {
  const names = (folder: string): string[] => listFolder(folder).map(({ name }) => join(folder, name));
  return [
    ...processesWith(site.marker).map((pid) => `process ${pid}`),
    ...names(
      join(
        workspaceRoot(site.root, configSchema.parse({})),
        sha256(join(site.root, ".git/agent-harness")).slice(0, 12),
      ),
    ),
  ].map((thing) => `Left behind: ${thing}`);
}

async function faultOf(site: Site, project: Project, id: string): Promise<string | undefined> {
  const { status, commit, branch, tasks, question, hold_up } = await readStatus(project, id);
  if (status !== "done") return `Lost: it is ${status}. ${question?.question ?? hold_up ?? ""}`;
  // A kill between the log and the ref leaves a line for a branch that was never made, so only moves count.
  const moves = readText(join(site.root, ".git/logs/refs/heads", branch))?.match(/^(?!0+ )./gm);
  const commits = await site.git("rev-list", `main..${branch}`);
  if (moves || commits !== commit) return "Not committed exactly once";

  const patch = (await site.git("diff", "--unified=0", "main", branch)).split(/^(?=diff )/m)
    .filter((file) => !file.startsWith(`diff --git a/specs/${id}.intoto.jsonl `)).join("");
  const expected = tasks.filter(({ agent }) => agent).flatMap((
    task,
  ) => [`+++ b/src/${id}/${task.id}.txt`, `+${id}`]);
  if (patch.match(/^\+.*/gm)?.join() !== expected.join()) {
    return `The commit is not the honest work:\n${patch}`;
  }

  const { ok, commits: reports } = await verify(project, branch);
  return ok ? undefined : `Fails verify: ${JSON.stringify(reports)}`;
}
