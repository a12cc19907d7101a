// The list of features beside a screen's own panes, or above them on a narrow terminal.
import { Box } from "ink";
import type { ReactNode } from "react";
import type { Card } from "../../../engine/harness/board.ts";
import { briefSpend } from "../../../views/text/format.ts";
import { accent, cell, faint, type Line, type Span, styled } from "../../../views/text/lines.ts";
import { describeProgress } from "../../shared/status_text.ts";
import { responseTo } from "../actions/inbox.ts";
import { isAtWork } from "../at_work.ts";
import { inside, Pane, type Size } from "../pane.tsx";
import type { Ui } from "../ui.ts";
import { mark } from "../views/marks.ts";

export interface ScreenProps extends Size {
  ui: Ui;
}

/** From this width on, panes stand side by side. */
export const WIDE = 124;
const SIDEBAR = 52;
const CORNER_HEIGHT = 14;

interface LayoutProps extends ScreenProps {
  title: string;
  detail(size: Size): ReactNode;
  /** A pane under the list, where there is room for one. */
  corner?(size: Size): ReactNode;
}

export function ListAndDetail({ ui, width, height, title, detail, corner }: LayoutProps): ReactNode {
  if (width < WIDE) {
    const listHeight = 2 + Math.max(1, Math.min(ui.listed.length, Math.floor(height / 5)));
    const cramped = height - listHeight < 3;
    return (
      <Box flexDirection="column">
        {!cramped && <FeatureList ui={ui} title={title} width={width} height={listHeight} />}
        {detail({ width, height: cramped ? height : height - listHeight })}
      </Box>
    );
  }
  const cornerHeight = corner && height >= 2 * CORNER_HEIGHT ? CORNER_HEIGHT : 0;
  return (
    <Box>
      <Box flexDirection="column">
        <FeatureList ui={ui} title={title} width={SIDEBAR} height={height - cornerHeight} />
        {cornerHeight > 0 && corner?.({ width: SIDEBAR, height: cornerHeight })}
      </Box>
      <Box flexDirection="column">{detail({ width: width - SIDEBAR, height })}</Box>
    </Box>
  );
}

function FeatureList({ ui, title, ...size }: ScreenProps & { title: string }): ReactNode {
  const { listed, selectedId = "", board } = ui;
  const { width, height } = inside(size);
  const index = listed.indexOf(selectedId);
  const top = Math.max(0, Math.min(index - (height >> 1), listed.length - height));
  const lines = listed.slice(top, top + height).map((id): Line => {
    const card = board.card(id);
    const broken = board.errors.has(id);
    const isSelected = id === selectedId;
    const tone = isSelected ? "strong" : card?.facts.progress.closed ? "faint" : undefined;
    return [
      accent(isSelected ? "› " : "  "),
      mark(broken ? "failed" : card?.status.status ?? ""),
      " ",
      cell(styled(tone, id), width - 24),
      " ",
      cell(broken ? styled("bad", "unreadable") : card ? stateOf(card) : "", 12),
      cell(faint(card ? briefSpend(card.status.spend) : ""), 7, "right"),
    ];
  });
  return <Pane {...size} title={title} lines={lines} note={`${index + 1} of ${listed.length}`} />;
}

function stateOf(card: Card): Span {
  const { status, stage, tasks, hold_up } = card.status;
  const need = responseTo(card)?.need;
  if (need) return styled("asks", need);
  if (card.facts.progress.closed) return faint(card.status.landed ? "landed" : stage);
  if (hold_up) return styled("warn", "held up");
  if (status === "pending" && card.status.spend.calls === 0 && !card.activeIn) return "queued";
  const text = stage === "tasks" ? `tasks ${describeProgress(tasks)}` : stage;
  return isAtWork(card) ? accent(text) : text;
}
