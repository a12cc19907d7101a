// Runs a project's own scripts from a private copy of what was read, whatever has become of the files since.
import { basename, join } from "node:path";
import type { Scripts } from "../core/config.ts";
import type { Facts } from "../core/facts.ts";
import { remove, writeAtomic } from "../system/files.ts";
import type { Project } from "./project.ts";

export class ScriptCopy implements Disposable {
  readonly dir: string;

  constructor({ repository }: Project, private readonly scripts: Scripts = {}) {
    this.dir = join(repository.stateDir, "scratch", crypto.randomUUID());
    for (const [name, text] of Object.entries(scripts)) {
      writeAtomic(join(this.dir, name), text);
      Deno.chmodSync(join(this.dir, name), 0o700);
    }
  }

  /** The `#!` line picks the interpreter, and the original needs no executable bit. */
  command(name: string): string[] {
    return [...this.scripts[name]?.startsWith("#!") ? [] : ["/bin/sh"], join(this.dir, name)];
  }

  [Symbol.dispose](): void {
    remove(this.dir);
  }
}

export function serviceOf(home: string, { progress }: Facts): string {
  return progress.opened.service ?? basename(home);
}
