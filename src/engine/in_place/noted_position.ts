// The position as a hook last worked it out. A session starts where the last turn ended, so it need fold no journal.
import { join } from "node:path";
import { chainFolder } from "../../core/chain.ts";
import { readText, stampOf, stampOfFolder, writeAtomic } from "../../exec/system/files.ts";
import { VERSION } from "../../exec/system/self.ts";
import { type Binding, inPlaceDir } from "../feature/binding.ts";

/** Changes with what a position follows from. The names are spelt out, since their modules load libraries. */
export function stampOfPosition({ root, dir, feature, calls, solo }: Binding): string {
  return JSON.stringify([
    [VERSION, calls, solo],
    [join(dir, "journal.jsonl"), join(root, "harness.config.json")].map(stampOf),
    [chainFolder(feature), ".harness"].map((folder) => stampOfFolder(join(root, folder))),
  ]);
}

export function notePosition({ dir }: Binding, stamp: string, text: string): void {
  writeAtomic(pathOf(dir), `${stamp}\n${text}`);
}

/** Undefined if anything has changed since. */
export function notedPosition(binding: Binding): string | undefined {
  const [noted, head] = [readText(pathOf(binding.dir)), `${stampOfPosition(binding)}\n`];
  return noted?.startsWith(head) ? noted.slice(head.length) : undefined;
}

function pathOf(dir: string): string {
  return join(inPlaceDir(dir), "position");
}
