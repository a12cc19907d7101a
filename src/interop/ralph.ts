// Reads ralph's prd.json: stories that are built one on another, in the order of their priority.
import { z } from "zod";
import { ignoringNulls, parseJson } from "../core/documents/json_file.ts";
import { joined, labelled } from "./work_documents.ts";
import { CORRECT_IT, criteriaSchema, inSequence, type WorkList } from "./work_list.ts";

const text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join("\n"))]).default("");
const storySchema = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  title: z.string().trim().min(1),
  description: text,
  acceptanceCriteria: criteriaSchema,
  priority: z.union([z.number(), z.string()]).default(Number.MAX_SAFE_INTEGER),
  passes: z.boolean().default(false),
  notes: text,
});
const schema = z.object({
  project: z.string().catch(""),
  branchName: z.string().catch(""),
  description: z.string().catch(""),
  userStories: z.array(ignoringNulls(storySchema)),
});

export function isRalph(data: unknown): boolean {
  return z.object({ userStories: z.unknown().refine((it) => it !== undefined) }).safeParse(data).success;
}

export function readRalph(json: string, source: string): WorkList {
  const { project, branchName, description, userStories } = parseJson(json, schema, source, CORRECT_IT);
  const items = userStories.map((story, index) => ({ ...story, id: String(story.id ?? index + 1) }))
    .sort((a, b) => rankOf(a.priority) - rankOf(b.priority))
    .map(({ id, title, description, acceptanceCriteria, passes, notes }) => ({
      key: id,
      title,
      body: joined(description, labelled("Notes", notes)),
      criteria: acceptanceCriteria,
      state: passes ? "done" as const : "open" as const,
    }));
  const name = `ralph's list ${branchName || project}`.trim();
  return { name, context: joined(project, description), items: inSequence(items), notes: [] };
}

/** Some write `P1` or `high`. */
function rankOf(priority: number | string): number {
  if (typeof priority === "number") return priority;
  const word = ["critical", "high", "medium", "low"].indexOf(priority.toLowerCase());
  return word >= 0 ? word : Number(/\d+/.exec(priority)?.[0] ?? Number.MAX_SAFE_INTEGER);
}
