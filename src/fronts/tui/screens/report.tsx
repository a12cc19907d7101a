// The morning's report: what needs the person, what is finished, and what is not.
import type { ReactNode } from "react";
import type { Report } from "../../../engine/report.ts";
import { accent, faint, type Line, strong, styled, wrap } from "../../../views/text/lines.ts";
import { reportSections } from "../../shared/report_text.ts";
import { EmptyPane, inside, Pane } from "../pane.tsx";
import { mark } from "../views/marks.ts";
import type { ScreenProps } from "./layout.tsx";

const EMPTY = "What needs you, what has finished in the last day and all that is still to land show here.";

export function ReportScreen({ ui, ...size }: ScreenProps): ReactNode {
  const { width, height } = inside(size);
  const { latest, error } = ui.report;
  if (error || !latest) {
    return (
      <Pane {...size} title="Report" lines={wrap(error ? styled("bad", error) : faint("Reading…"), width)} />
    );
  }
  const entries = entriesOf(latest, ui.selectedId, width);
  if (entries.length === 0) {
    return <EmptyPane {...size} title="Report" headline="Nothing to report." text={EMPTY} />;
  }

  // The page rests at the first entry from which the selected one is in view.
  const selected = entries.findIndex(({ id }) => id === ui.selectedId);
  const rowsBefore = (index: number): number => entries.slice(0, index).flatMap(({ lines }) => lines).length;
  const first = entries.findIndex((_, index) =>
    index >= selected || rowsBefore(selected + 1) - rowsBefore(index) <= height
  );
  const lines = entries.flatMap(({ lines }) => lines);
  return <Pane {...size} title="Report" lines={lines} viewport={ui.viewport} restsAt={rowsBefore(first)} />;
}

function entriesOf(
  report: Report,
  selected: string | undefined,
  width: number,
): { id: string; lines: Line[] }[] {
  return reportSections(report).flatMap(({ title, status, items }) =>
    items.map(({ id, headline, details }, index) => {
      const lead = [accent(id === selected ? "› " : "  "), mark(status), strong(` ${id}  `)];
      const lines = [
        ...index === 0 ? [[strong(title)]] : [],
        ...wrap(headline, width, lead, ["    "]),
        ...details.flatMap(({ text, tone }) => wrap(styled(tone, text), width, ["    "])),
        ...details.length > 0 || index === items.length - 1 ? [[]] : [],
      ];
      return { id, lines };
    })
  );
}
