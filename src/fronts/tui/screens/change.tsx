// A feature's change beside its evidence, where it is confirmed, refused or landed.
import { Box } from "ink";
import type { ReactNode } from "react";
import { type Line, stack, styled, wrap } from "../../../views/text/lines.ts";
import { openTab, Pane } from "../pane.tsx";
import { recordOf } from "../slow_texts.ts";
import { changeLines } from "../views/change.ts";
import { endingLines, headline } from "../views/overview.ts";
import { verdictDue } from "../waiting.ts";
import { type ScreenProps, WIDE } from "./layout.tsx";
import { DIFF, FINDINGS, linesOf, type Tab } from "./monitor.tsx";

const EVIDENCE: Tab = {
  name: "Evidence",
  lines(card, { width }): Line[] {
    const asked = verdictDue(card.facts) && card.status.question?.question;
    const standing = asked ? wrap(asked, width, [styled("asks", "◆ ")]) : endingLines(card, width);
    return stack(
      [...headline(card, width), ...standing],
      changeLines(card.facts, card.feature.entries(), width),
    );
  },
};

const RECORD: Tab = {
  name: "Record",
  lines(card, { width }, ui): Line[] {
    const text = recordOf(card, ui) ?? "Verifying…";
    return text
      ? text.split("\n").flatMap((line) => wrap(line.trim(), width, [/^ */.exec(line)?.[0] ?? ""]))
      : [];
  },
  empty: "The signed record is made with the commit.",
};

export function Change({ ui, width, height }: ScreenProps): ReactNode {
  const card = ui.selected;
  if (!card) return null;
  const { tab, title } = openTab([EVIDENCE, DIFF, FINDINGS, RECORD], ui.tab, width);
  const side = { width: width >= WIDE && tab !== DIFF ? Math.floor(width / 2) : 0, height };
  const size = { width: width - side.width, height };
  return (
    <Box>
      <Pane {...size} title={title} lines={linesOf(tab, card, size, ui)} viewport={ui.viewport} />
      {side.width > 0 && <Pane {...side} title={DIFF.name} lines={linesOf(DIFF, card, side, ui)} />}
    </Box>
  );
}
