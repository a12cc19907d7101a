// The file that one run of the loop leaves behind: one JSON event a line.
import { join, relative, resolve } from "node:path";
import { HarnessError, messageOf } from "../../core/error.ts";
import { FORMAT_VERSION } from "../../core/events.ts";
import { exclude } from "../../exec/git/exclude.ts";
import type { Repository } from "../../exec/git/repository.ts";

export interface LogEvent {
  type: string;
  [field: string]: unknown;
}

/** Starts an empty log under `--log-dir`, else `LOG_DIR`, else the git directory, and returns its path. */
export function createLog(repository: Repository, flag?: string): string {
  const folder = resolve(flag || Deno.env.get("LOG_DIR") || join(repository.stateDir, "logs"));
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
  const path = join(folder, `loop_${time}_${Deno.pid}.jsonl`);
  try {
    Deno.mkdirSync(folder, { recursive: true });
    Deno.writeTextFileSync(path, "", { append: true, mode: 0o600 });
  } catch (cause) {
    throw new HarnessError("operational", `Cannot write a log in ${folder}: ${messageOf(cause)}`, {
      cause,
      hint: "Name another folder: agent-harness loop --log-dir <folder>",
    });
  }
  keepOutOfCommits(repository, path);
  return path;
}

/** A log in the checkout may hold secrets, and a `git add -A` would take it along. */
function keepOutOfCommits(repository: Repository, path: string): void {
  const inside = relative(repository.root, Deno.realPathSync(path));
  if (!/^(?:\.\.|\.git)\//.test(inside)) exclude(repository, [inside]);
}

/** An event that has a time of its own keeps it. */
export function appendEvent(path: string, event: LogEvent): void {
  const line = JSON.stringify({ v: FORMAT_VERSION, at: new Date().toISOString(), ...event });
  Deno.writeTextFileSync(path, `${line}\n`, { append: true, mode: 0o600 });
}
