// The morning's report: what is said of each feature, and the plain text that commands and tools print.
import { describeAction } from "../../core/asks/ask.ts";
import { describeSpend } from "../../core/budget.ts";
import { describeGrade } from "../../core/grades.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { Finished, Report } from "../../engine/report.ts";
import type { FeatureStatus } from "../../engine/status.ts";
import type { Tone } from "../../views/text/lines.ts";
import { paragraphs } from "./status_text.ts";

interface Item {
  id: string;
  headline: string;
  details: { text: string; tone?: Tone }[];
}

/** Those that have any item, each with the status that its items share. */
export function reportSections(report: Report): { title: string; status: string; items: Item[] }[] {
  const open = report.open.map(({ id, status, stage }) => (
    { id, headline: `${status}, at stage ${stage}`, details: [] }
  ));
  const unread = report.errors.map(({ id, message }) => ({ id, headline: message, details: [] }));
  return [
    { title: "Needs you", status: "parked", items: report.needs_you.map(needItem) },
    { title: "Cannot be read", status: "failed", items: unread },
    { title: "Finished", status: "done", items: report.finished.map(finishedItem) },
    { title: "Not finished", status: "pending", items: open },
  ].filter(({ items }) => items.length > 0);
}

export function describeReport(report: Report): string {
  const landable = report.finished.find(({ conflicts, pull_request }) => conflicts && !pull_request);
  const describe = ({ id, headline, details }: Item): string =>
    [`${id}: ${headline}`, ...details.map(({ text }) => text)].join("\n  ");
  return paragraphs([
    ...reportSections(report).flatMap(({ title, items }) => [
      title.toUpperCase(),
      items.map(describe).join(items[0]?.details.length ? "\n\n" : "\n"),
    ]),
    landable &&
    `To read one: agent-harness status ${landable.id} --diff\nTo land them: agent-harness land --all`,
  ]) || "Nothing needs you, and nothing has finished in this time";
}

function needItem({ id, question, hold_up, next }: FeatureStatus): Item {
  const [action] = question?.actions ?? [];
  const text = action ? describeAction(id, action) : next ?? "";
  return {
    id,
    headline: oneLine(question?.question ?? hold_up ?? "", 400),
    details: [{ text, tone: "faint" }],
  };
}

function finishedItem(feature: Finished): Item {
  const { id, title, size, spend, criteria, below_promise, said, review_notes, warnings } = feature;
  const extent = `${plural(size.files, "file")}, +${size.added} -${size.removed}`;
  const labelled = (label: string, texts: string[]) =>
    texts.map((text) => ({ text: `${label}: ${oneLine(text, 400)}` }));
  const details: Item["details"] = [
    {
      text: `${extent}; ${describeSpend(spend)}; ${standingOf(feature)}`,
      tone: feature.conflicts?.length ? "warn" : "good",
    },
    ...criteria.map((each) =>
      below_promise.includes(each.id)
        ? { text: `${describeGrade(each)}. The plan promised more`, tone: "warn" as const }
        : { text: describeGrade(each) }
    ),
    ...labelled("Developer", said),
    ...labelled("Reviewer", review_notes),
    ...labelled("Warning", warnings),
  ];
  return { id, headline: title, details };
}

function standingOf({ landed, onto, conflicts, pull_request, branch, commit }: Finished): string {
  if (landed) return `landed on ${landed}`;
  if (!conflicts) return commit ? `on ${branch}` : "done in the checkout";
  const merges = conflicts.length === 0
    ? `merges cleanly into ${onto}`
    : `conflicts with ${onto} in ${oneLine(conflicts.join(", "), 200)}`;
  return pull_request ? `${merges}; ${pull_request}` : merges;
}
