// A scratch repository, with the built program on a PATH of its own. Both are under an awkward folder name.
import { join } from "node:path";
import { environmentOf, linkTools, PROGRAM } from "../../scripts/tools.ts";
import { listFolder, readText, remove, writeAtomic } from "../../src/exec/system/files.ts";
import { exec, type RunOptions, succeeded } from "./commands.ts";

export const SETTINGS = ".claude/settings.json";
export const SYSTEM_PATH = "/usr/bin:/bin";

/** Every file's bytes and mode, every link's target and every folder, outside .git. */
export function snapshot(root: string, folder = ""): Record<string, string> {
  return Object.fromEntries(
    listFolder(join(root, folder)).flatMap(({ name, isDirectory, isSymlink }) => {
      const [path, full] = [join(folder, name), join(root, folder, name)];
      if (name === ".git") return [];
      if (isDirectory) return [[path, "folder"], ...Object.entries(snapshot(root, path))];
      if (isSymlink) return [[path, `link to ${Deno.readLinkSync(full)}`]];
      return [[path, `${Deno.statSync(full).mode} ${String.fromCharCode(...Deno.readFileSync(full))}`]];
    }),
  );
}

export class InstallRig implements Disposable {
  readonly home = Deno.realPathSync(Deno.makeTempDirSync());
  readonly root = join(this.home, "My Projects (é)/shop");
  readonly bin = join(this.home, "My Projects (é)/bin");
  readonly env = environmentOf(this.home, this.bin, SYSTEM_PATH);

  constructor(files: Record<string, string> = {}) {
    linkTools(this.bin, "agent-harness");
    writeAtomic(join(this.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
    new Deno.Command("git", { args: ["init", this.root], clearEnv: true, env: this.env }).outputSync();
    for (const [path, text] of Object.entries(files)) this.write(path, text);
  }

  path = (path: string) => join(this.root, path);
  read = (path: string) => readText(this.path(path));
  json = (path: string) => JSON.parse(this.read(path) ?? "null");
  snapshot = () => snapshot(this.root);

  write(path: string, text: string | Uint8Array, mode?: number) {
    writeAtomic(this.path(path), text);
    if (mode) Deno.chmodSync(this.path(path), mode);
  }

  editJson(path: string, edit) {
    const value = this.json(path);
    edit(value);
    this.write(path, JSON.stringify(value, null, 2));
  }

  /** Puts a script in the program's place on PATH. */
  replaceProgram(script: string) {
    writeAtomic(join(this.bin, "agent-harness"), `#!/bin/sh\n${script}\n`);
    Deno.chmodSync(join(this.bin, "agent-harness"), 0o755);
  }

  run(command: string[], { cwd = "", env, stdin }: RunOptions = {}) {
    return exec(command, { cwd: this.path(cwd), env: { ...this.env, ...env }, stdin });
  }

  harness(args: string[], options?: RunOptions) {
    return this.run([PROGRAM, ...args], options);
  }

  /** Runs a command that has to succeed. */
  async ok(...args: string[]) {
    return succeeded(args, await this.harness(args));
  }

  [Symbol.dispose]() {
    remove(this.home);
  }
}
