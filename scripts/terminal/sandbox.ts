// A scratch repository with a home of its own, for driving the built program. PATH leads to no real agent CLI.
import $ from "dax";
import { join } from "node:path";
import { runningLoops } from "../../src/engine/presence.ts";
import { openProject } from "../../src/engine/feature/project.ts";
import { remove, writeAtomic } from "../../src/exec/system/files.ts";
import { environmentOf, linkTools, untilGone } from "../tools.ts";
import type { Place } from "./tmux.ts";

export interface Sandbox extends Place, AsyncDisposable {
  bin: string;
}

export async function createSandbox(name: string, files: Record<string, string>): Promise<Sandbox> {
  const scratch = Deno.realPathSync(Deno.makeTempDirSync());
  const [root, bin] = [join(scratch, name), join(scratch, "bin")];
  linkTools(bin, "agent-harness git sh env cat sleep seq readlink ps bwrap");
  for (const [path, text] of Object.entries(files)) writeAtomic(join(root, path), text);
  const env = { ...environmentOf(scratch, bin), USER: "you", LANG: "C.UTF-8" };
  await $`git init --quiet --initial-branch=main && git config user.name you &&
    git config user.email you@example.com && git add --all && git commit --quiet --message=Start`
    .cwd(root).clearEnv().env(env);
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
    await $`sh -c ${untilGone(pid)}`;
  }
}
