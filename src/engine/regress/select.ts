// Picks cases by what a person typed, and says what became of each.
import { HarnessError } from "../../core/error.ts";
import { type Incident, incidentsOf } from "../../core/incidents.ts";
import { oneLine } from "../../core/text.ts";
import { openFeature } from "../feature/feature.ts";
import type { Project } from "../feature/project.ts";
import { type Case, caseDir, readCases } from "../feature/cases.ts";

export type ListedCase = Case & Partial<Pick<Incident, "attempts" | "resolution">> & { folder: string };

/** Each name is a case's id or a feature's. With none, all cases. */
export function selectCases(project: Project, names: string[]): Case[] {
  const cases = readCases(project);
  const isNamed = ({ id, feature }: Case, name: string): boolean => id === name || feature === name;
  const unknown = names.find((name) => !cases.some((it) => isNamed(it, name)));
  if (unknown !== undefined) {
    throw new HarnessError("usage", `There is no case "${oneLine(unknown)}"`, {
      hint: "List them with: agent-harness regress list",
    });
  }
  return cases.filter((it) => names.length === 0 || names.some((name) => isNamed(it, name)));
}

/** A case is kept when it happens, so how it ended is read from the journal. */
export async function withResolutions(project: Project, cases: Case[]): Promise<ListedCase[]> {
  const incidents = new Map<string, Incident>();
  for (const id of new Set(cases.map(({ feature }) => feature))) {
    const entries = (await openFeature(project, id)).entries();
    for (const incident of incidentsOf(entries)) incidents.set(`${id}/${incident.name}`, incident);
  }
  return cases.map((it) => {
    const { attempts, resolution } = incidents.get(it.id) ?? {};
    return { ...it, attempts, resolution, folder: caseDir(project, it.id) };
  });
}
