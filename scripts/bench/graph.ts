// How fast the built program indexes, as ratios within one run. Needs npm and a current `deno task build`.
import { join } from "node:path";
import { print, table } from "../../src/cli/output.ts";
import type { Repository } from "../../src/git/repository.ts";
import { remove, writeAtomic } from "../../src/system/files.ts";
import { ISOLATION_FLAGS } from "../../src/system/self.ts";
import { installPackages, packageSource, run, scratchRepository } from "../corpus.ts";
import { DIST } from "../project.ts";

export interface Figure {
  name: string;
  ratio: number;
  /** Missing for a figure that is only for information. */
  target?: string;
  met?: boolean;
  /** The two measurements that the ratio is of. */
  detail: string;
}

interface Cost {
  ms: number;
  cpuMs: number;
  megabytes: number;
}

interface Subject {
  command: string[];
  cwd: string;
  prepare?: () => void;
}

const PROGRAM = join(DIST, "agent-harness");
const LARGE = 20_000;

// Deno cannot ask what a child process has used. Linux counts its peak memory in kilobytes.
const MEASURE = `
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / (1024 if sys.platform == "darwin" else 1))
sys.exit(status != 0)`;

export async function benchGraph(): Promise<Figure[]> {
  return [...await againstCruiser(), ...await atScale()];
}

async function againstCruiser(): Promise<Figure[]> {
  const modules = await installPackages();
  const cruise = [
    "node",
    join(modules, ".bin/depcruise"),
    "src",
    "--no-config",
    "--ts-pre-compilation-deps",
    "-T",
    "json",
  ];
  const figures: Figure[] = [];
  for (const [name, rounds] of [["rxjs", 9], ["effect", 3]] as const) {
    using repository = await packageSource(modules, name);
    const costs = await medians(rounds, {
      ours: coldIndex(repository),
      theirs: { command: cruise, cwd: repository.root },
    });
    figures.push(
      figure(`Cold index of ${name}: dependency-cruiser over ours`, costs.theirs.ms, costs.ours.ms, "≥", 5),
    );
  }
  return figures;
}

async function atScale(): Promise<Figure[]> {
  using small = await scratchRepository((root) => generate(root, LARGE / 10));
  using large = await scratchRepository((root) => generate(root, LARGE));
  const cold = await medians(3, { small: coldIndex(small), large: coldIndex(large) });

  const cwd = large.root;
  const empty = join(large.commonDir, "empty.mjs");
  writeAtomic(empty, "");
  let edits = 0;
  const prepare = () =>
    Deno.writeTextFileSync(join(cwd, pathOf(7)), `export const edit${edits++} = 1;\n`, { append: true });
  const warm = await medians(15, {
    refresh: { command: [PROGRAM, "graph", "index"], cwd, prepare },
    impact: { command: [PROGRAM, "graph", "impact", pathOf(7)], cwd, prepare },
    added: {
      command: [PROGRAM, "graph", "index"],
      cwd,
      prepare: () => writeAtomic(join(cwd, `new${edits++}.ts`), ""),
    },
    status: { command: ["git", "status"], cwd },
    deno: { command: [Deno.execPath(), "run", ...ISOLATION_FLAGS, empty], cwd },
  });
  const floor = warm.status.ms + warm.deno.ms;
  return [
    figure(
      "Refresh after one edit in 20,000 files, over git status and Deno",
      warm.refresh.ms,
      floor,
      "≤",
      6,
    ),
    figure("The same, and answering graph impact", warm.impact.ms, floor),
    figure("The same, after adding a file", warm.added.ms, floor),
    figure("Cold index of 20,000 files: CPU time over wall time", cold.large.cpuMs, cold.large.ms),
    figure("Cold index time, 20,000 files over 2,000", cold.large.ms, cold.small.ms, "≤", 10),
    figure(
      "Cold index memory, 20,000 files over 2,000",
      cold.large.megabytes,
      cold.small.megabytes,
      "≤",
      10,
      "MB",
    ),
  ];
}

function coldIndex({ root, stateDir }: Repository): Subject {
  return { command: [PROGRAM, "graph", "index"], cwd: root, prepare: () => remove(stateDir) };
}

/** The subjects take turns, so that a busy moment falls on them all. */
async function medians<Name extends string>(
  rounds: number,
  subjects: Record<Name, Subject>,
): Promise<Record<Name, Cost>> {
  const all = Object.entries<Subject>(subjects).map(([name, subject]) => ({
    name,
    ...subject,
    samples: [] as number[][],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { command, cwd, prepare, samples } of all) {
      prepare?.();
      samples.push((await run(["python3", "-c", MEASURE, ...command], cwd)).split(" ").map(Number));
    }
  }
  return Object.fromEntries(all.map(({ name, samples }) => {
    const median = (column: number): number =>
      samples.map((row) => row[column] ?? 0).sort((a, b) => a - b)[rounds >> 1] ?? 0;
    return [name, { ms: 1000 * median(0), cpuMs: 1000 * median(1), megabytes: median(2) / 1024 }];
  })) as Record<Name, Cost>;
}

function figure(name: string, over: number, under: number, side?: "≥" | "≤", bound = 0, unit = "ms"): Figure {
  const ratio = over / under;
  const detail = `${Math.round(over)} ${unit} / ${Math.round(under)} ${unit}`;
  if (!side) return { name, ratio, detail };
  return {
    name,
    ratio,
    detail,
    target: `${side} ${bound}`,
    met: side === "≥" ? ratio >= bound : ratio <= bound,
  };
}

function pathOf(index: number): string {
  return `src/area${Math.floor(index / 1000)}/part${Math.floor(index / 50)}/unit${index}.ts`;
}

/** Each file imports from four others, near and far, and defines five functions. */
function generate(root: string, count: number): void {
  for (let index = 0; index < count; index++) {
    const others = [index + 1, index + 7, index * 31 + 11, index % 100].map((other) => other % count);
    const imports = others.map((other, n) =>
      `import { step${other}x${n} } from "../../../${pathOf(other)}";\n`
    );
    const functions = [0, 1, 2, 3, 4].map((n) =>
      `export function step${index}x${n}(input: number[], limit = ${n}): number {\n` +
      `  const kept = input.filter((value) => value > limit);\n` +
      `  return kept.length === 0 ? ${index} : step${others[n % 4]}x${n % 4}(kept, limit + 1);\n}\n`
    );
    writeAtomic(join(root, pathOf(index)), [imports.join(""), ...functions].join("\n"));
  }
}

if (import.meta.main) {
  const rows = (await benchGraph()).map((
    { name, ratio, detail, target, met },
  ) => [name, `${ratio.toFixed(1)}×`, detail, target ? `${met ? "met" : "MISSED"}: ${target}` : ""]);
  print(table(rows));
}
