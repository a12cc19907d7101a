// Reads Task Master's tasks.json: one list of tasks, or one under each tag.
import { z } from "zod";
import { ignoringNulls, parseJson, salvageJson } from "../core/documents/json_file.ts";
import { normalizeText, oneLine } from "../core/text.ts";
import { joined, labelled } from "./work_documents.ts";
import {
  CORRECT_IT,
  criteriaSchema,
  keySchema,
  prioritySchema,
  type WorkItem,
  type WorkList,
} from "./work_list.ts";

const MEDIUM = 2;
const fields = {
  title: z.string().trim().min(1),
  description: z.string().default(""),
  details: z.string().default(""),
  testStrategy: z.string().default(""),
  status: z.string().trim().toLowerCase().default(""),
  dependencies: z.array(keySchema).default([]),
};
const subtaskSchema = z.object({ ...fields, dependencies: fields.dependencies.catch([]) });
const taskSchema = z.object({
  ...fields,
  id: keySchema,
  priority: prioritySchema.catch(MEDIUM),
  acceptanceCriteria: criteriaSchema.catch([]),
  subtasks: z.array(ignoringNulls(subtaskSchema)).default([]),
});
const listSchema = z.object({ tasks: z.array(ignoringNulls(taskSchema)) });
/** Editors and task runners have a tasks.json too, whose tasks have no title. */
const looksLikeList = z.object({
  tasks: z.array(z.looseObject({})).refine((tasks) =>
    tasks.length === 0 || tasks.some((it) => "title" in it && "id" in it)
  ),
});

const STATES = new Map<string, WorkItem["state"]>([
  ["done", "done"],
  ["completed", "done"],
  ["cancelled", "cancelled"],
  ["deferred", "held"],
]);
/** Written already, or waiting for someone. As a subtask, it is still a part of what its task must do. */
const WAITING = ["review", "blocked"];

export function isTaskMaster(data: unknown): boolean {
  return looksLikeList.safeParse(data).success || tagsOf(data).length > 0;
}

/** `state` is the text of Task Master's state.json, which names the tag in use. */
export function readTaskMaster(json: string, source: string, state = ""): WorkList {
  const tags = tagsOf(salvageJson(normalizeText(json)));
  const current = z.object({ currentTag: z.string() }).safeParse(salvageJson(normalizeText(state))).data
    ?.currentTag;
  const tag = [current, "master"].find((it) => it && tags.includes(it)) ?? tags[0];
  const tasks = tag === undefined
    ? parseJson(json, listSchema, source, CORRECT_IT).tasks
    : parseJson(json, z.object({ [tag]: listSchema }), source, CORRECT_IT)[tag]?.tasks ?? [];
  const others = tags.filter((it) => it !== tag);
  return {
    // Task Master itself moves a plain list under this tag.
    name: `Task Master's list ${tag ?? "master"}`,
    context: "",
    items: tasks.toSorted((a, b) => a.priority - b.priority).map(
      itemOf,
    ),
    notes: others.length === 0 ? [] : [
      `Only the tag ${tag} was read. For ${
        oneLine(others.join(", "))
      }, run task-master use-tag <tag> and import again`,
    ],
  };
}

function tagsOf(data: unknown): string[] {
  return Object.entries(z.record(z.string(), z.unknown()).catch({}).parse(data))
    .filter(([, list]) => looksLikeList.safeParse(list).success).map(([tag]) => tag);
}

function itemOf(task: z.infer<typeof taskSchema>): WorkItem {
  const steps = task.subtasks.flatMap((step) => {
    const state = STATES.get(step.status);
    if (state) return state === "done" ? [`- [x] ${step.title}`] : [];
    return [`- [ ] ${joined(step.title, bodyOf(step)).replace(/\n+/g, "\n  ")}`];
  });
  // "3.2" is a subtask of task 3. To a subtask, a plain number is one of its own task.
  const ofSubtasks = task.subtasks.filter(({ status }) => !STATES.has(status))
    .flatMap(({ dependencies }) => dependencies).filter((it) => it.includes("."));
  return {
    key: task.id,
    title: task.title,
    body: joined(bodyOf(task), labelled("Subtasks", steps.join("\n"))),
    criteria: task.acceptanceCriteria,
    state: STATES.get(task.status) ?? (WAITING.includes(task.status) ? "held" : "open"),
    needs: [...task.dependencies, ...ofSubtasks].map((it) => it.replace(/\..*/, "")).filter((it) =>
      it !== task.id
    ),
  };
}

function bodyOf({ description, details, testStrategy }: z.infer<typeof subtaskSchema>): string {
  return joined(description, details, labelled("Test strategy", testStrategy));
}
