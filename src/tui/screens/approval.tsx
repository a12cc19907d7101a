// A plan, with everything that approving it signs.
import { Box } from "ink";
import type { ReactNode } from "react";
import { isApproved } from "../../core/facts.ts";
import { differenceFromSigned } from "../../pipeline/signing.ts";
import { offeredBudget } from "../actions/approval.ts";
import { faint, type Line, section, stack, styled } from "../lines.ts";
import { inside, openTab, Pane } from "../pane.tsx";
import { diffLines, markdownLines } from "../views/documents.ts";
import { headline } from "../views/overview.ts";
import { contractLines, coverageLines, scheduleLines, termsLines } from "../views/plan.ts";
import { type ScreenProps, WIDE } from "./layout.tsx";

export function Approval({ ui, width, height }: ScreenProps): ReactNode {
  const { review, selected: card } = ui;
  if (!review || !card) return null;
  const { facts } = card;
  const { chain, progress } = facts;
  const side = { width: width >= WIDE ? Math.floor(width * 0.4) : 0, height };
  const size = { width: width - side.width, height };
  const room = inside(size).width;
  const contracts = (width: number): Line[] => {
    const lines = contractLines(facts, width);
    return lines.length > 0 ? lines : [[faint("This plan has no contracts.")]];
  };

  const summary = (): Line[] => {
    const difference = progress.closed ? "" : differenceFromSigned(card.feature, facts);
    const signed = isApproved(facts) ? [[styled("good", `Approved by ${progress.approval?.by}`)]] : [];
    const budget = progress.closed ? card.status.budget : offeredBudget(review, facts);
    return stack(
      [...headline(card, room), ...signed, ...termsLines(facts, budget, room)],
      section("Changed since it was signed", difference ? diffLines(difference, room) : []),
      scheduleLines(facts, room),
      coverageLines(facts, room),
    );
  };
  const { tab, title } = openTab(
    [
      { name: "Summary", lines: summary },
      { name: `Contracts (${Object.keys(chain.contracts).length})`, lines: () => contracts(room) },
      { name: "Plan", lines: () => markdownLines(chain.plan?.text ?? "", room) },
      { name: "Discovery", lines: () => markdownLines(chain.discovery?.body ?? "", room) },
    ],
    ui.tab,
    size.width,
  );
  return (
    <Box>
      <Pane {...size} title={title} lines={tab.lines()} viewport={ui.viewport} />
      {side.width > 0 && <Pane {...side} title="Contracts" lines={contracts(inside(side).width)} />}
    </Box>
  );
}
