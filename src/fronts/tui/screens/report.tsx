// The morning's report: what needs the person, what is finished, and what is not.
import type { ReactNode } from "react";
import { faint, type Line, stack, strong, styled, wrap } from "../../../views/text/lines.ts";
import { inside, Pane } from "../pane.tsx";
import { reportEntries } from "../views/report.ts";
import type { ScreenProps } from "./layout.tsx";

const EMPTY = "What needs you, what has finished in the last day and all that is still to land show here.";

export function ReportScreen({ ui, ...size }: ScreenProps): ReactNode {
  const { width, height } = inside(size);
  const { latest, error } = ui.report;
  const page = (lines: Line[]): ReactNode => <Pane {...size} title="Report" lines={lines} />;
  if (error || !latest) return page(wrap(error ? styled("bad", error) : faint("Reading…"), width));
  const entries = reportEntries(latest, ui.selectedId, width);
  if (entries.length === 0) {
    return page(stack([[], [strong("Nothing to report.")]], wrap(faint(EMPTY), width)));
  }

  // The page rests at the first entry from which the selected one is in view.
  const selected = entries.findIndex(({ id }) => id === ui.selectedId);
  const rowsBefore = (index: number): number => entries.slice(0, index).flatMap(({ lines }) => lines).length;
  const first = entries.findIndex((_, index) =>
    index >= selected || rowsBefore(selected + 1) - rowsBefore(index) <= height
  );
  return (
    <Pane
      {...size}
      title="Report"
      lines={entries.flatMap(({ lines }) => lines)}
      viewport={ui.viewport}
      restsAt={rowsBefore(first)}
    />
  );
}
