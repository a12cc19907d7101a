import type { Imported } from "../../engine/importers/importer.ts";
import { notice, print } from "../../exec/system/output.ts";

export function tellImported({ source, summary, notes, next }: Imported): void {
  print(`${source}: ${summary}`);
  for (const note of notes) notice(`note: ${note}`);
  if (next) notice(`Next: ${next}`);
}
