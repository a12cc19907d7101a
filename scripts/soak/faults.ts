// The faults of agents and hooks, which actor.sh carries out, and the files that are cut short.
import { join } from "node:path";
import { JOURNAL_FILE } from "../../src/core/documents/journal.ts";
import { listFolder, readText, unlessMissing, writeAtomic } from "../../src/exec/system/files.ts";
import { Dice } from "./dice.ts";
import type { Site } from "./site.ts";

const OF_ANY_AGENT = [
  "killed",
  "crashes",
  "hangs",
  "floods stdout",
  "floods stderr",
  "leaves a process",
  "talks nonsense",
];

/** By role: one feature in `odds` meets one of `faults`. */
const FAULTS = {
  interviewer: { odds: 12, faults: OF_ANY_AGENT },
  researcher: { odds: 12, faults: OF_ANY_AGENT },
  planner: { odds: 12, faults: OF_ANY_AGENT },
  developer: {
    odds: 2,
    faults: [...OF_ANY_AGENT, "does nothing", "breaks the check", "strays", "commits", "has its hook killed"],
  },
  reviewer: { odds: 4, faults: [...OF_ANY_AGENT, "edits and passes", "has its hook killed"] },
  hook: { odds: 12, faults: ["killed"] },
};

export function plantFaults(site: Site, ids: string[], seed: number): void {
  Deno.mkdirSync(join(site.scratch, "used"));
  for (const id of ids) {
    const dice = new Dice(seed, id);
    for (const [role, { odds, faults }] of Object.entries(FAULTS)) {
      if (dice.oneIn(odds)) {
        writeAtomic(join(site.scratch, "faults", `${id}.${role}`), `${dice.pick(faults)}\n`);
      }
    }
  }
}

/** The planted faults that came to pass. */
export function usedFaults({ scratch }: Site): string[] {
  return listFolder(join(scratch, "used")).map(({ name }) =>
    `${name.endsWith(".hook") ? "git hook" : "agent"} ${readText(join(scratch, "used", name))?.trim()}`
  );
}

/** Cuts short what was last written, as a loss of power can. `open` are the features that were under way. */
export function truncateFiles(site: Site, open: string[], dice: Dice): string[] {
  const cut: string[] = [];
  const truncate = (kind: string, path: string, least = 0): void => {
    const size = unlessMissing(() => Deno.statSync(path).size) ?? 0;
    if (size <= least || !dice.oneIn(2)) return;
    Deno.truncateSync(path, dice.oneIn(4) ? least : least + dice.below(size - least));
    cut.push(kind);
  };
  for (const name of ["_queue.json", "_answers.json"]) truncate("ledger", join(site.root, "specs", name));
  for (const id of open) {
    const journal = join(site.stateDir, "features", id, JOURNAL_FILE);
    // The first two lines are the request itself, which nothing could bring back.
    const lines = readText(journal)?.split(/(?<=\n)/) ?? [];
    truncate("journal", journal, new Blob(lines.slice(0, Math.max(2, lines.length - 3))).size);
    for (const { name } of listFolder(join(site.root, "specs", id))) {
      if (name.endsWith(".json")) truncate("view", join(site.root, "specs", id, name));
    }
  }
  for (const { name } of listFolder(join(site.stateDir, "graph"))) {
    truncate("cache", join(site.stateDir, "graph", name));
  }
  return cut;
}
