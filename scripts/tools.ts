// For whatever starts the built program with a PATH and a HOME of its own.
import { join } from "node:path";
import { findExecutable } from "../src/exec/system/executable.ts";
import { DIST, ROOT } from "./project.ts";
import { hasVariable, listProcesses } from "../src/exec/system/process_table.ts";

export const PROGRAM: string = join(DIST, "agent-harness");

/** Links those of this machine's programs into `bin`, so that no real agent CLI need be on PATH. */
export function linkTools(bin: string, names: string): void {
  Deno.mkdirSync(bin, { recursive: true });
  for (const name of names.split(" ")) {
    const found = name === "agent-harness" ? PROGRAM : findExecutable(name);
    if (found) Deno.symlinkSync(found, join(bin, name));
  }
}

/** A whole environment. */
export function environmentOf(home: string, ...path: string[]): Record<string, string> {
  return {
    HOME: home,
    PATH: path.join(":"),
    // With a cache in the new HOME, each start would compile the program again, at twice the cost.
    DENO_DIR: join(ROOT, ".cache/deno"),
    DENO_NO_UPDATE_CHECK: "1",
    GIT_CONFIG_NOSYSTEM: "1",
  };
}

/** The processes that were started with this variable. A pid from inside the sandbox means nothing outside it. */
export function processesWith(variable: string): number[] {
  return listProcesses().map(({ pid }) => pid).filter((pid) => hasVariable(pid, variable));
}

/** A shell command that waits for a process to end. */
export function untilGone(pid: number | string): string {
  return `while ps -o stat= -p ${pid} | grep -qv Z; do sleep 0.1; done`;
}
