// Writes a checkpoint plan as the ordinary documents of a feature: one task for each checkpoint, each after the last.
import { DRAFTS } from "../core/chain.ts";
import { idFor } from "../core/feature_id.ts";
import { normalizeText } from "../core/text.ts";
import { type Checkpoint, type CheckpointFile, commandsIn } from "./checkpoint_file.ts";
import { flat } from "./work_documents.ts";
import { fenced } from "../core/documents/markdown.ts";
import { isTaskId } from "../core/documents/plan.ts";
import { checksBlock, quoted } from "../core/documents/plan_edits.ts";

export interface Link {
  checkpoint: Checkpoint;
  task: string;
  /** The exit criteria, numbered through the whole plan. */
  criteria: { id: string; text: string }[];
}

export function linksOf({ checkpoints }: CheckpointFile): Link[] {
  const taken = new Set<string>();
  const isTaken = (id: string): boolean => taken.has(id.toLowerCase()) || !isTaskId(id);
  let count = 0;
  return checkpoints.map((checkpoint) => {
    const task = isTaken(checkpoint.id) ? idFor(checkpoint.id, isTaken) : checkpoint.id;
    taken.add(task.toLowerCase());
    return {
      checkpoint,
      task,
      criteria: checkpoint.exit_criteria.map((text) => ({ id: `AC${++count}`, text })),
    };
  });
}

/** The first line becomes the subject of the last commit. */
export function requestOf({ branch, checkpoints }: CheckpointFile): string {
  const title = branch.replace(/^.*\//, "").replace(/[-_]+/g, " ");
  return `Finish ${title}\n\n${
    checkpoints.map(({ name }, index) => `${index + 1}. ${flat(name)}`).join("\n")
  }`;
}

/** `forbidden` names the files that no task may change. */
export function documentsOf(file: CheckpointFile, forbidden: string[]): Record<string, string> {
  const links = linksOf(file);
  const checks = checksBlock(commandsIn(file.project));
  return {
    [DRAFTS.interviewer]: document(
      "# Discovery",
      "## Intent",
      `Build these checkpoints, in order:`,
      links.map(({ checkpoint }, index) => `${index + 1}. Checkpoint: ${prose(checkpoint.name)}`).join("\n"),
      "## Edge cases",
      "Those that the criteria name.",
      "## Non-functional requirements",
      "Those that the criteria name.",
      "## Acceptance criteria",
      links.flatMap(({ criteria }) => criteria).map(({ id, text }) => `- ${id}: ${prose(text)}`).join("\n"),
    ),
    [DRAFTS.researcher]: document(
      "# Context",
      "Each task is one checkpoint, and builds on the code of those before it. Leave later ones alone.",
      file.plan_file && `The design is in ${file.plan_file}. Read the part that bears on your task.`,
    ),
    [DRAFTS.planner]: document(
      "# Plan",
      ...links.map((link, index) => entryOf(link, links[index - 1], file, forbidden)),
      checks && `# Checks\n\n${checks}`,
    ),
  };
}

function entryOf(
  link: Link,
  previous: Link | undefined,
  { models }: CheckpointFile,
  forbidden: string[],
): string {
  const { checkpoint, task, criteria } = link;
  const fields = {
    id: [task],
    footprint: ["."],
    forbidden,
    produces: [task],
    consumes: [previous?.task],
    satisfies: criteria.map(({ id }) => id),
    model: [models?.developer],
    reviewer_model: [models?.reviewer],
  };
  const lines = Object.entries(fields).flatMap(([key, values]) => {
    const listed = values.flatMap((value) => value ? quoted(value) : []).join(", ");
    return listed ? `${key}: ${listed}` : [];
  });
  const hasNotes = checkpoint.status !== "approved" && checkpoint.review_notes !== "";
  return document(
    `## ${flat(checkpoint.name)}`,
    quotation(checkpoint.scope),
    checkpoint.status === "built" &&
      "This was built before the feature began, so its code may be in no diff. Judge the files as they stand.",
    hasNotes && `Notes from its last review:\n\n${quotation(checkpoint.review_notes)}`,
    fenced(lines.join("\n"), "task"),
    checksBlock(commandsIn(checkpoint), task),
  ).trimEnd();
}

function document(...parts: (string | false | undefined)[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** Nothing in a quotation is read as a heading or a block of the plan. */
function quotation(text: string): string {
  return normalizeText(text).split("\n").map((line) => `> ${line}`.trimEnd()).join("\n");
}

/** "No TODO is left" is a criterion, and outside a code span it would count as an open point. */
function prose(text: string): string {
  return flat(text).replace(/`[^`]*`|\b(TODO|XXX)\b/g, (match, marker) => marker ? `\`${marker}\`` : match);
}
