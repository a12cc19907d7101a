// Reads ralph's prd.json: stories that are built one on another, in the order of their priority.
import { z } from "zod";
import { ignoringNulls, parseJson } from "../core/documents/json_file.ts";
import { joined, labelled } from "./work_documents.ts";
import {
  CORRECT_IT,
  criteriaSchema,
  inSequence,
  keySchema,
  prioritySchema,
  type WorkList,
} from "./work_list.ts";

const text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join("\n"))]).default("");
const storySchema = z.object({
  id: keySchema.optional(),
  title: z.string().trim().min(1),
  description: text,
  acceptanceCriteria: criteriaSchema,
  priority: prioritySchema.catch(Number.MAX_SAFE_INTEGER),
  dependsOn: z.array(keySchema).catch([]),
  passes: z.boolean().default(false),
  notes: text,
});
const schema = z.object({
  project: z.string().catch(""),
  branchName: z.string().catch(""),
  description: z.string().catch(""),
  userStories: z.array(ignoringNulls(storySchema)),
});

/** Its forks keep the stories under another key, or at the top. `passes` gives them away. */
function inUsualShape(data: unknown): unknown {
  const stories = z.array(z.looseObject({ title: z.string(), passes: z.boolean() })).min(1);
  const wrapped = z.looseObject({ stories }).safeParse(Array.isArray(data) ? { stories: data } : data).data;
  return wrapped ? { userStories: wrapped.stories, ...wrapped } : data;
}

export function isRalph(data: unknown): boolean {
  return z.object({ userStories: z.unknown().refine((it) => it !== undefined) })
    .safeParse(inUsualShape(data)).success;
}

export function readRalph(json: string, source: string): WorkList {
  const { project, branchName, description, userStories } = parseJson(
    json,
    z.preprocess(inUsualShape, schema),
    source,
    CORRECT_IT,
  );
  const stories = userStories.map((story, index) => ({ ...story, id: story.id ?? String(index + 1) }));
  const items = afterTheirNeeds(stories.sort((a, b) => a.priority - b.priority))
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

/** Each story after those that it depends on, and otherwise as they are. */
function afterTheirNeeds<Story extends { id: string; dependsOn: string[] }>(stories: Story[]): Story[] {
  const visited = new Set<Story>();
  function withNeeds(story: Story): Story[] {
    if (visited.has(story)) return [];
    visited.add(story);
    return [...stories.filter(({ id }) => story.dependsOn.includes(id)).flatMap(withNeeds), story];
  }
  return stories.flatMap(withNeeds);
}
