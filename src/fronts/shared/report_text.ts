// The morning's report as plain text.
import { describeSpend } from "../../core/budget.ts";
import { describeGrade } from "../../core/grades.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { Finished, Report } from "../../engine/report.ts";
import type { FeatureStatus } from "../../engine/status.ts";
import { paragraphs } from "./status_text.ts";

export function describeReport({ needs_you, finished, open, errors }: Report): string {
  const landable = finished.filter(({ conflicts, pull_request }) => conflicts && !pull_request);
  return paragraphs([
    needs_you.length + errors.length > 0 && "NEEDS YOU",
    ...needs_you.map(describeNeed),
    ...errors.map(({ id, message }) => `${id}: ${message}`),
    finished.length > 0 && "FINISHED",
    ...finished.map(describeFinished),
    open.length > 0 &&
    `NOT FINISHED\n\n${
      open.map(({ id, status, stage }) => `${id}: ${status}, at stage ${stage}`).join("\n")
    }`,
    landable.length > 0 &&
    `To read one: agent-harness status ${landable[0]?.id} --diff\nTo land them: agent-harness land --all`,
  ]) || "Nothing needs you, and nothing has finished in this time";
}

function describeNeed({ id, question, hold_up, next }: FeatureStatus): string {
  return `${id}: ${oneLine(question?.question ?? hold_up ?? "", 400)}\n  ${next?.split("; or ")[0]}`;
}

function describeFinished(feature: Finished): string {
  const { id, title, size, spend, criteria, below_promise, said, review_notes, warnings } = feature;
  return [
    `${id}: ${title}`,
    `${plural(size.files, "file")}, +${size.added} -${size.removed}; ${describeSpend(spend)}; ${
      standingOf(feature)
    }`,
    ...criteria.map((each) =>
      `${describeGrade(each)}${below_promise.includes(each.id) ? ". The plan promised more" : ""}`
    ),
    ...said.map((words) => `Developer: ${oneLine(words, 400)}`),
    ...review_notes.map((note) => `Reviewer: ${oneLine(note, 300)}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n  ");
}

export function standingOf({ landed, onto, conflicts, pull_request, branch, commit }: Finished): string {
  if (landed) return `landed on ${landed}`;
  if (!conflicts) return commit ? `on ${branch}` : "done in the checkout";
  const merges = conflicts.length === 0
    ? `merges cleanly into ${onto}`
    : `conflicts with ${onto} in ${oneLine(conflicts.join(", "), 200)}`;
  return pull_request ? `${merges}; ${pull_request}` : merges;
}
