// Measures a command's wall time, CPU time and peak memory. Needs python3.
import { join } from "node:path";
import { writeAtomic } from "../../../src/exec/system/files.ts";
import { ISOLATION_FLAGS } from "../../../src/exec/system/self.ts";
import { run } from "../../corpus.ts";
import { ROOT } from "../../project.ts";

export interface Cost {
  ms: number;
  cpuMs: number;
  /** The peak resident memory of the largest process, the command's descendants included. */
  megabytes: number;
}

export interface Subject {
  command: string[];
  cwd: string;
  /** Runs before each measurement, and is not timed. */
  prepare?: () => void;
}

// Deno cannot ask what a child process has used. Linux counts its peak memory in kilobytes.
const MEASURE = `
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / (1024 if sys.platform == "darwin" else 1))
sys.exit(status != 0)`;

/** The yardstick for start-up costs. */
export function emptyDeno(): Subject {
  const script = join(ROOT, ".cache/empty.mjs");
  writeAtomic(script, "");
  return { command: [Deno.execPath(), "run", ...ISOLATION_FLAGS, script], cwd: ROOT };
}

/** Throws if the command fails. */
export async function measure({ command, cwd, prepare }: Subject): Promise<Cost> {
  prepare?.();
  const output = await run(["python3", "-c", MEASURE, ...command], cwd);
  const [seconds = 0, cpuSeconds = 0, kilobytes = 0] = output.split(" ").map(Number);
  return { ms: 1000 * seconds, cpuMs: 1000 * cpuSeconds, megabytes: kilobytes / 1024 };
}

/** The subjects take turns, so that a busy moment falls on them all. */
export async function medians<Name extends string>(
  rounds: number,
  subjects: Record<Name, Subject>,
): Promise<Record<Name, Cost>> {
  const all = Object.entries<Subject>(subjects).map(([name, subject]) => ({
    name,
    subject,
    costs: [] as Cost[],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { subject, costs } of all) costs.push(await measure(subject));
  }
  return Object.fromEntries(all.map(({ name, costs }) => [
    name,
    { ms: median(costs, "ms"), cpuMs: median(costs, "cpuMs"), megabytes: median(costs, "megabytes") },
  ])) as Record<Name, Cost>;
}

export function median<Key extends string>(samples: Record<Key, number>[], key: Key): number {
  return samples.map((sample) => sample[key]).sort((a, b) => a - b)[samples.length >> 1] ?? NaN;
}
