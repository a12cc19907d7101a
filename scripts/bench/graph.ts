// How fast the built program indexes, as ratios within one run. Needs npm.
import { join } from "node:path";
import type { Repository } from "../../src/exec/git/repository.ts";
import { remove, writeAtomic } from "../../src/exec/system/files.ts";
import { installPackages, packageSource, scratchRepository } from "../corpus.ts";
import { type Figure, figure, reportFigures } from "./support/figures.ts";
import { emptyDeno, medians, type Subject } from "./support/measure.ts";
import { PROGRAM } from "../tools.ts";

const LARGE = 20_000;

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
    deno: emptyDeno(),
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

reportFigures([...await againstCruiser(), ...await atScale()]);
