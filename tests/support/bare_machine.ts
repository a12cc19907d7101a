// A user's machine: an empty HOME, and a PATH with git and some POSIX tools but no Deno, Node or Python.
import { join } from "node:path";
import { ROOT } from "../../scripts/project.ts";
import { linkTools } from "../../scripts/tools.ts";
import { remove } from "../../src/exec/system/files.ts";
import { exec, type Ran } from "./commands.ts";

const TOOLS = "git sh bwrap awk cat cp dirname grep ln mkdir mktemp mv rm sed sleep uname";

export class BareMachine implements Disposable {
  readonly home = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness machine " }));
  readonly tools = join(this.home, "tools");
  readonly prefix = join(this.home, ".local");

  constructor(...moreTools: string[]) {
    linkTools(this.tools, [TOOLS, ...moreTools].join(" "));
  }

  /** `bin` is where the user has put the program. */
  sh(args: string[], bin = join(this.prefix, "bin")): Promise<Ran> {
    const env = { HOME: this.home, PATH: `${bin}:${this.tools}`, GIT_CONFIG_NOSYSTEM: "1" };
    return exec(["/bin/sh", ...args], { env, cwd: this.home });
  }

  install(...args: string[]): Promise<Ran> {
    return this.sh([join(ROOT, "install.sh"), ...args]);
  }

  [Symbol.dispose]() {
    remove(this.home);
  }
}
