// What a model writes about the repository, and not about a feature.
import { join } from "node:path";
import { type Assessment, assessmentSchema } from "../../core/assessment.ts";
import { formatJson, parseJson } from "../../core/documents/json_file.ts";
import { readText, remove, writeAtomic } from "../../exec/system/files.ts";
import type { Project } from "../feature/project.ts";
import { readNarrative, writeNarrative } from "../narrative.ts";

export function readAssessment(project: Project): Assessment | undefined {
  const text = readText(pathOf(project));
  return text === undefined
    ? undefined
    : parseJson(text, assessmentSchema, pathOf(project), "harness_assess with clear");
}

/** With none, discards the one that is there. */
export function saveAssessment(project: Project, assessment?: Assessment): void {
  if (assessment) writeAtomic(pathOf(project), formatJson(assessment));
  else remove(pathOf(project));
}

export function narrative({ repository }: Project): ReturnType<typeof readNarrative> {
  return readNarrative(repository.root);
}

export function saveNarrative({ repository }: Project, text: string): void {
  writeNarrative(repository.root, text);
}

function pathOf({ repository }: Project): string {
  return join(repository.stateDir, "assessment.json");
}
