// Runs a project's own scripts from a private copy of what was read, whatever has become of the files since.
import { basename, join } from "node:path";
import type { Scripts } from "../../core/config.ts";
import type { Facts } from "../../core/facts.ts";
import { remove, writeAtomic } from "../../exec/system/files.ts";
import { IS_WINDOWS, posixShell } from "../../exec/system/platform.ts";
import type { Project } from "./project.ts";

export class ScriptCopy implements Disposable {
  readonly dir: string;

  constructor({ repository }: Project, private readonly scripts: Scripts = {}) {
    this.dir = join(repository.stateDir, "scratch", crypto.randomUUID());
    for (const [name, text] of Object.entries(scripts)) {
      writeAtomic(join(this.dir, name), text);
      if (!IS_WINDOWS) Deno.chmodSync(join(this.dir, name), 0o700);
    }
  }

  /** The `#!` line picks the interpreter, and the original needs no executable bit. */
  command(name: string): string[] {
    const path = join(this.dir, name);
    if (!this.scripts[name]?.startsWith("#!")) return [posixShell(), path];
    // Windows knows no such line, but git's shell does.
    return IS_WINDOWS ? [posixShell(), "-c", 'exec "$0" "$@"', path] : [path];
  }

  [Symbol.dispose](): void {
    remove(this.dir);
  }
}

export function serviceOf(home: string, { progress }: Facts): string {
  return progress.opened.service ?? basename(home);
}
