// Keeps a host's advice on a task from one MCP call to the next.
import { join } from "node:path";
import { type Assessment, assessmentSchema } from "../core/assessment.ts";
import { formatJson, parseJson } from "../core/documents/json_file.ts";
import { readText, remove, writeAtomic } from "../exec/system/files.ts";
import type { Project } from "./feature/project.ts";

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

function pathOf({ repository }: Project): string {
  return join(repository.stateDir, "assessment.json");
}
