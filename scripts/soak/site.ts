// The scratch repository of one campaign, with a user's unfinished work in its checkout.
import { join } from "node:path";
import { git } from "../../src/exec/git/git.ts";
import { writeAtomic } from "../../src/exec/system/files.ts";
import { writeExecutable } from "../build/portable.ts";
import { PROGRAM } from "../tools.ts";

const ACTOR = join(import.meta.dirname ?? "", "actor.sh");

const CONFIG = {
  checks: { test: "! grep -rs BROKEN src" },
  roles: { default: { provider: "actor" } },
  providers: { actor: { command: ["sh", ACTOR] } },
  loop: { parallel: 2, idle_timeout: 3 },
};

const GIT_SETTINGS = { "user.name": "soak", "user.email": "soak@example.com", "commit.gpgSign": "false" };

export class Site {
  readonly scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness-soak-" }));
  readonly root = join(this.scratch, "repo");
  readonly home = join(this.scratch, "home");
  readonly stateDir = join(this.root, ".git/agent-harness");
  /** An environment variable that only this campaign's processes have. */
  readonly marker = `SOAK_${crypto.randomUUID().replaceAll("-", "")}`;

  static async create(): Promise<Site> {
    const site = new Site();
    const write = (path: string, text: string): void => writeAtomic(join(site.root, path), text);
    Deno.mkdirSync(site.home);
    write("README.md", "# Sample\n");
    write("harness.config.json", JSON.stringify(CONFIG));
    await site.git("init", "--initial-branch=main");
    for (const setting of Object.entries(GIT_SETTINGS)) await site.git("config", ...setting);
    await site.git("add", "--all");
    await site.git("commit", "--no-verify", "--message=Start");
    writeExecutable(join(site.root, ".git/hooks/pre-commit"), `#!/bin/sh\nexec sh '${ACTOR}' hook\n`);
    write("staged.txt", "Staged\n");
    await site.git("add", "staged.txt");
    write("README.md", "# Sample, edited\n");
    write("notes.txt", "Untracked\n");
    return site;
  }

  git(...args: string[]): Promise<string> {
    return git(this.root, args);
  }

  /** Starts the program in a process group of its own. No file that it writes may grow past `blocks` of 512 bytes. */
  spawn(args: string[], blocks: number | "unlimited" = "unlimited"): Deno.ChildProcess {
    return new Deno.Command("sh", {
      // With the signal ignored, the write fails as it does on a full disk.
      args: ["-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", PROGRAM, ...args],
      cwd: this.root,
      clearEnv: true,
      env: {
        PATH: Deno.env.get("PATH") ?? "",
        HOME: this.home,
        GIT_CONFIG_NOSYSTEM: "1",
        SOAK: this.scratch,
        SOAK_PROGRAM: PROGRAM,
        [this.marker]: "1",
      },
      detached: true,
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }
}
