import { relative, resolve } from "node:path";
import type { Facts } from "../../core/facts.ts";
import { featureIds, readFacts } from "../catalog.ts";
import type { Project } from "../feature/project.ts";

/** Takes over the files of one other tool. Running it a second time changes nothing. */
export interface Importer {
  /** Where that tool keeps them, from the top of the repository. */
  usualPath: string;
  /** What there is of it in a folder, where `usualPath` is more than one path. */
  find?(folder: string): string[];
  /** Whether a file or folder that the user named, by its absolute path, is of this kind. */
  accepts(path: string): boolean;
  run(project: Project, path: string): Promise<Imported[]>;
}

export interface Imported {
  source: string;
  /** The feature that it became, if it became one. */
  feature: string | null;
  changed: boolean;
  summary: string;
  /** What did not carry over, or needs a look. */
  notes: string[];
  /** The command that goes on from here. */
  next: string | null;
}

/** A path as messages give it: from the top of the repository, if it is inside. */
export function sourceOf({ repository }: Project, path: string): string {
  const inside = relative(repository.root, resolve(path));
  return inside.startsWith("../") ? resolve(path) : inside;
}

/** An abandoned one does not count, so that it can be imported afresh. */
export async function knownFeatures(project: Project): Promise<Facts[]> {
  const known: Facts[] = [];
  for (const id of await featureIds(project)) {
    // `status` reports a feature that cannot be read.
    const facts = await readFacts(project, id).catch(() => undefined);
    if (facts && facts.progress.closed?.type !== "abandoned") known.push(facts);
  }
  return known;
}
