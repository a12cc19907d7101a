// Keeps the harness's open files out of the user's `git add -A`, `stash -u` and `clean -fd`.
import { join } from "node:path";
import { readText, writeAtomic } from "../system/files.ts";
import { lock } from "../system/lock.ts";
import type { Repository } from "./repository.ts";

export function exclude(repository: Repository, paths: string[]): void {
  edit(repository, (lines) => [...lines, ...paths.map(patternFor).filter((line) => !lines.includes(line))]);
}

export function unexclude(repository: Repository, path: string): void {
  edit(repository, (lines) => lines.filter((line) => line !== patternFor(path)));
}

function patternFor(path: string): string {
  return `/${path.replace(/^\.\//, "").replace(/[*?[\\]/g, "\\$&")}`;
}

function edit({ commonDir, stateDir }: Repository, change: (lines: string[]) => string[]): void {
  using _held = lock(join(stateDir, "exclude.lock"));
  const path = join(commonDir, "info/exclude");
  const before = readText(path)?.replace(/\n$/, "").split("\n") ?? [];
  const after = change(before);
  if (after.length !== before.length) writeAtomic(path, after.map((line) => `${line}\n`).join(""));
}
