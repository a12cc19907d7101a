// The entries of the report, one for each feature.
import { describeSpend } from "../../../core/budget.ts";
import { describeGrade } from "../../../core/grades.ts";
import { oneLine, plural } from "../../../core/text.ts";
import type { Finished, Report } from "../../../engine/report.ts";
import type { FeatureStatus } from "../../../engine/status.ts";
import { accent, faint, type Line, type Span, strong, styled, wrap } from "../../../views/text/lines.ts";
import { standingOf } from "../../shared/report_text.ts";
import { mark } from "./marks.ts";

export interface ReportEntry {
  id: string;
  lines: Line[];
}

interface Parts {
  id: string;
  sign: Span;
  headline: string;
  /** Each with its label. */
  details: [Span, Span][];
}

export function reportEntries(report: Report, selected: string | undefined, width: number): ReportEntry[] {
  const sections: [string, Parts[]][] = [
    ["Needs you", report.needs_you.map(needParts)],
    ["Finished", report.finished.map(finishedParts)],
    ["Not finished", report.open.map(openParts)],
    [
      "Cannot be read",
      report.errors.map(({ id, message }) => ({ id, sign: mark("failed"), headline: message, details: [] })),
    ],
  ];
  return sections.flatMap(([title, all]) =>
    all.map(({ id, sign, headline, details }, index) => ({
      id,
      lines: [
        ...index === 0 ? [[strong(title)]] : [],
        ...wrap(headline, width, [accent(id === selected ? "› " : "  "), sign, strong(` ${id}  `)], ["    "]),
        ...details.flatMap(([label, text]) => wrap(text, width, ["    ", label])),
        ...details.length > 0 || index === all.length - 1 ? [[]] : [],
      ],
    }))
  );
}

function needParts({ id, question, hold_up, next }: FeatureStatus): Parts {
  const headline = oneLine(question?.question ?? hold_up ?? "", 400);
  return { id, sign: mark("parked"), headline, details: [["", faint(next?.split("; or ")[0] ?? "")]] };
}

function openParts({ id, status, stage }: FeatureStatus): Parts {
  return { id, sign: mark("pending"), headline: `${status}, at stage ${stage}`, details: [] };
}

function finishedParts(feature: Finished): Parts {
  const { id, title, size, spend, criteria, below_promise, said, review_notes, warnings, conflicts } =
    feature;
  const labelled = (label: string, texts: string[]): [Span, Span][] =>
    texts.map((text) => [faint(`${label}: `), oneLine(text, 400)]);
  return {
    id,
    sign: mark("done"),
    headline: title,
    details: [
      ["", styled(conflicts?.length ? "warn" : "good", standingOf(feature))],
      ["", faint(`${plural(size.files, "file")}, +${size.added} -${size.removed} · ${describeSpend(spend)}`)],
      ...criteria.map((each): [Span, Span] => [
        "",
        below_promise.includes(each.id)
          ? styled("warn", `${describeGrade(each)}. The plan promised more`)
          : describeGrade(each),
      ]),
      ...labelled("Developer", said),
      ...labelled("Reviewer", review_notes),
      ...labelled("Warning", warnings),
    ],
  };
}
