// Puts a commit to the user's own hooks. They run the change's code, so they run in a clean clone, confined.
import { join } from "node:path";
import { DEFAULT_CHECK_TIMEOUT } from "../../core/config.ts";
import { HarnessError } from "../../core/error.ts";
import { gitPath } from "../../exec/git/commit.ts";
import { isExecutable } from "../../exec/system/executable.ts";
import { readText } from "../../exec/system/files.ts";
import { runProjectCommand } from "../workspaces/run_check.ts";
import type { Clone } from "../workspaces/clone.ts";
import type { Workspaces } from "../workspaces/pool.ts";
import type { Owner } from "../workspaces/workspace.ts";

export interface Draft {
  tree: string;
  parents: [string, ...string[]];
  message: string;
}

/** The draft as the hooks left it, and what they said if they refused it. */
export type Hooked = Draft & { refusal?: string };

const HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
/** A refusal that speaks of it, or says nothing. */
const MAY_WANT_SIGN_OFF = /sign(?:ed)?.?off|\bDCO\b|^\s*$/i;

/**
 * A hook that tidies files fails once it has, so it gets a second run. A commit-msg hook is offered the other
 * `messages`, and a sign-off. Neither happens unless the tree that the hooks have left `isAcceptable`.
 */
export async function runCommitHooks(
  owner: Owner,
  draft: Draft,
  workspaces: Workspaces,
  { messages = [], isAcceptable }: { messages?: string[]; isAcceptable?(tree: string): Promise<boolean> } =
    {},
): Promise<Hooked> {
  const hooks = await gitPath(owner.project.repository.root, "hooks");
  if (!HOOKS.some((hook) => isExecutable(join(hooks, hook)))) return draft;
  let hooked = await runOnce(owner, hooks, draft, workspaces);
  const mayPass = async (): Promise<boolean> =>
    hooked.refusal !== undefined && (await isAcceptable?.(hooked.tree) ?? true);
  if (hooked.tree !== draft.tree && await mayPass()) {
    hooked = await runOnce(owner, hooks, { ...draft, tree: hooked.tree }, workspaces);
  }
  for (const message of isExecutable(join(hooks, "commit-msg")) ? [draft.message, ...messages] : []) {
    if (!await mayPass()) break;
    const offer = { ...draft, tree: hooked.tree, message };
    let mended = message === draft.message ? hooked : await runOnce(owner, hooks, offer, workspaces);
    if (mended.refusal !== undefined && MAY_WANT_SIGN_OFF.test(mended.refusal)) {
      mended = await runOnce(owner, hooks, offer, workspaces, ["--signoff"]);
    }
    if (mended.refusal === undefined) return mended;
  }
  return hooked;
}

async function runOnce(
  owner: Owner,
  hooks: string,
  draft: Draft,
  { clones, signal }: Workspaces,
  more: string[] = [],
): Promise<Hooked> {
  using room = clones.borrow(owner, { signal });
  const { tree, parents: [head, merged], message } = draft;
  // A hook may need the project's tools. If they cannot be had, its own failure says so.
  await room.show(tree, { head });
  if (merged) Deno.writeTextFileSync(join(room.dir, ".git/MERGE_HEAD"), `${merged}\n`);
  const flags = ["--quiet", "--allow-empty", "--no-gpg-sign", "--cleanup=whitespace", "--file=-"];
  const command = ["git", "-c", `core.hooksPath=${hooks}`, "commit", ...flags, ...more];
  const { ending, exitCode, output } = await runProjectCommand(
    owner,
    { name: "commit", command, timeout: DEFAULT_CHECK_TIMEOUT },
    {
      cwd: room.dir,
      policy: { kind: "check", workspace: room.dir },
      // Some hook managers do nothing in CI.
      env: { ...room.env, CI: Deno.env.get("CI") },
      stdin: message,
      log: "commit",
      signal,
    },
  );
  if (ending === "exited" && exitCode === 0) return { ...draft, ...await committedIn(room, head) };
  // Git dies with 128, and leaves with 1 when a hook says no.
  if (exitCode === 128) throw new HarnessError("operational", `git commit failed: ${output}`);
  const refusal = ending === "timeout" ? `Timed out after ${DEFAULT_CHECK_TIMEOUT} s\n${output}` : output;
  return { ...draft, tree: (await room.aftermath()).tree, refusal };
}

async function committedIn(
  { dir, owner: { snapshots, branch } }: Clone,
  head: string,
): Promise<Omit<Draft, "parents">> {
  const commit = readText(join(dir, ".git/refs/heads", branch))?.match(/^[\da-f]+$/m)?.[0];
  if (!commit) throw new HarnessError("operational", `A commit hook removed the branch ${branch}`);
  await snapshots.copyFrom(join(dir, ".git/objects"), commit, head);
  const text = await snapshots.git(["cat-file", "commit", commit]);
  return {
    tree: text.slice("tree ".length, text.indexOf("\n")),
    message: `${text.slice(text.indexOf("\n\n") + 2)}\n`,
  };
}
