// A scratch repository with a home of its own, for driving the built program. PATH leads to no real agent CLI.
import { dirname, join } from "node:path";
import { git } from "../../src/exec/git/git.ts";
import { runningLoops } from "../../src/engine/presence.ts";
import { openProject } from "../../src/engine/feature/project.ts";
import { exists, remove, writeAtomic } from "../../src/exec/system/files.ts";
import { run } from "../corpus.ts";
import { DIST, ROOT } from "../project.ts";
import type { Place } from "./tmux.ts";

const TOOLS = ["git", "sh", "env", "cat", "sleep", "seq", "readlink", "ps"];

export interface Sandbox extends Place, AsyncDisposable {
  bin: string;
}

export async function createSandbox(name: string, files: Record<string, string>): Promise<Sandbox> {
  const scratch = Deno.realPathSync(Deno.makeTempDirSync());
  const [root, bin] = [join(scratch, name), join(scratch, "bin")];
  Deno.mkdirSync(bin);
  const folders = (Deno.env.get("PATH") ?? "").split(":");
  for (const tool of TOOLS) {
    const found = folders.map((folder) => join(folder, tool)).find(exists);
    if (found) Deno.symlinkSync(found, join(bin, tool));
  }
  Deno.symlinkSync(join(DIST, "agent-harness"), join(bin, "agent-harness"));
  for (const [path, text] of Object.entries(files)) writeAtomic(join(root, path), text);
  await git(dirname(root), ["init", "--initial-branch=main", root]);
  const settings = { "user.name": "you", "user.email": "you@example.com", "commit.gpgSign": "false" };
  for (const setting of Object.entries(settings)) await git(root, ["config", ...setting]);
  await git(root, ["add", "--all"]);
  await git(root, ["commit", "--message=Start"]);
  const env = { PATH: bin, HOME: scratch, USER: "you", LANG: "C.UTF-8", DENO_DIR: join(ROOT, ".cache/deno") };
  return {
    scratch,
    root,
    bin,
    env,
    [Symbol.asyncDispose]: () => stopLoops(root).then(() => remove(scratch)),
  };
}

/** A loop that the UI started outlives the terminal. */
async function stopLoops(root: string): Promise<void> {
  for (const pid of runningLoops(await openProject(root))) {
    Deno.kill(pid, "SIGTERM");
    // It removes its workspaces last, after it has stopped counting as running.
    await run(["sh", "-c", untilGone(pid)], root);
  }
}

/** A shell command that waits for a process to end. */
export function untilGone(pid: number | string): string {
  return `while ps -o stat= -p ${pid} | grep -qv Z; do sleep 0.1; done`;
}
