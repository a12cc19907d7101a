// A user's machine: an empty HOME, and a PATH with git and some POSIX tools but no Deno, Node or Python.
import { delimiter, join } from "node:path";
import { ROOT } from "../../scripts/project.ts";
import { exists, remove } from "../../src/exec/system/files.ts";
import { outputOf, type Ran } from "./project.ts";

const TOOLS = "git sh awk cat cp dirname grep ln mkdir mktemp mv rm sed sleep uname";

export class BareMachine implements Disposable {
  readonly home = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness machine " }));
  readonly tools = join(this.home, "tools");
  readonly prefix = join(this.home, ".local");

  constructor(...moreTools: string[]) {
    Deno.mkdirSync(this.tools);
    for (const tool of [...TOOLS.split(" "), ...moreTools]) {
      const found = onPath(tool);
      if (found) Deno.symlinkSync(found, join(this.tools, tool));
    }
  }

  /** `bin` is where the user has put the program. */
  sh(args: string[], bin = join(this.prefix, "bin")): Promise<Ran> {
    const env = { HOME: this.home, PATH: [bin, this.tools].join(delimiter), GIT_CONFIG_NOSYSTEM: "1" };
    const options = { args, env, cwd: this.home, clearEnv: true, stdin: "null" } as const;
    return outputOf(new Deno.Command("/bin/sh", { ...options, stdout: "piped", stderr: "piped" }).spawn());
  }

  install(...args: string[]): Promise<Ran> {
    return this.sh([join(ROOT, "install.sh"), ...args]);
  }

  [Symbol.dispose]() {
    remove(this.home);
  }
}

export function onPath(tool: string): string | undefined {
  return Deno.env.get("PATH").split(delimiter).map((folder) => join(folder, tool)).find(exists);
}
