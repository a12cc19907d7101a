// Views of one feature, and the panes that show them.
import { Box } from "ink";
import type { ReactNode } from "react";
import type { Card } from "../../../engine/harness/board.ts";
import { faint, type Line, wrap } from "../../../views/text/lines.ts";
import { inside, openTab, Pane, type Size } from "../pane.tsx";
import { Ui } from "../ui.ts";
import { type ScreenProps, WIDE } from "./layout.tsx";

export interface Tab {
  name: string;
  lines(card: Card, size: Size, ui: Ui): Line[];
  /** Shown in place of no lines. */
  empty?: string;
  follows?: boolean;
  /** Set in the bottom border. */
  note?(card: Card): string | undefined;
}

export type Tabs = [Tab, Tab, ...Tab[]];

export function linesOf(tab: Tab, card: Card, size: Size, ui: Ui): Line[] {
  const lines = tab.lines(card, inside(size), ui);
  return lines.length > 0 ? lines : wrap(faint(tab.empty ?? ""), inside(size).width);
}

export function TabPane({ ui, card, tab, ...size }: ScreenProps & { card: Card; tab: Tab }): ReactNode {
  const lines = linesOf(tab, card, size, ui);
  return <Pane {...size} title={tab.name} lines={lines} follows={tab.follows} note={tab.note?.(card)} />;
}

/** On a wide terminal the second tab also stands beside the open one, in this share of the width. */
export function TabsAndSide(props: ScreenProps & { card: Card; tabs: Tabs; share: number }): ReactNode {
  const { ui, card, tabs, share, width, height } = props;
  const { tab } = openTab(tabs, ui.tab, width);
  const side = width >= WIDE && tab !== tabs[1] ? Math.floor(width * share) : 0;
  const size = { width: width - side, height };
  const { title } = openTab(tabs, ui.tab, size.width);
  return (
    <Box>
      <Pane {...size} title={title} lines={linesOf(tab, card, size, ui)} viewport={ui.viewport} />
      {side > 0 && <TabPane {...{ ui, card, height }} tab={tabs[1]} width={side} />}
    </Box>
  );
}
