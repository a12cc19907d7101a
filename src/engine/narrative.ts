// The map's narrative: a short account of the repository, which people commit and the drafting roles start from.
import { join } from "node:path";
import { HarnessError } from "../core/error.ts";
import { normalizeText } from "../core/text.ts";
import { readText, writeAtomic } from "../exec/system/files.ts";
import { markedBinding, noteForeignEdit } from "./feature/binding.ts";
import type { Project } from "./feature/project.ts";

export const NARRATIVE_FILE = ".harness/map.md";
/** In characters. Every feature pays for it twice. */
export const MAX_NARRATIVE_LENGTH = 8000;

export function readNarrative({ repository: { root } }: Project): string | undefined {
  return normalizeText(readText(join(root, NARRATIVE_FILE)) ?? "").trim().slice(0, MAX_NARRATIVE_LENGTH) ||
    undefined;
}

export function writeNarrative({ repository: { root } }: Project, narrative: string): void {
  const text = normalizeText(narrative).trim();
  if (text === "" || text.length > MAX_NARRATIVE_LENGTH) {
    throw new HarnessError("usage", `The narrative has ${text.length} characters, and was not saved`, {
      hint: `Give between 1 and ${MAX_NARRATIVE_LENGTH}`,
    });
  }
  // It is no part of a feature that is active here, and no stray write of its agent either.
  const binding = markedBinding(root);
  if (binding) noteForeignEdit(binding, NARRATIVE_FILE);
  writeAtomic(join(root, NARRATIVE_FILE), `${text}\n`);
}
