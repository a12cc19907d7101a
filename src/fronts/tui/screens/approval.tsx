// A plan, an amendment or an architecture, with everything that approving it signs.
import { Box } from "ink";
import type { ReactNode } from "react";
import { isApproved, pendingRequest } from "../../../core/facts.ts";
import { architectureProblems } from "../../../core/requirements.ts";
import { offeredBudget } from "../actions/approval.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { faint, type Line, section, stack, styled } from "../../../views/text/lines.ts";
import { inside, openTab, Pane } from "../pane.tsx";
import type { Review } from "../ui.ts";
import { choiceLines, discussionLines } from "../views/architecture.ts";
import { diffLines, markdownLines } from "../views/documents.ts";
import { headline } from "../views/overview.ts";
import {
  contractLines,
  coverageLines,
  problemLines,
  requestLines,
  scheduleLines,
  termsLines,
} from "../views/plan.ts";
import { isAboutArchitecture } from "../waiting.ts";
import { type ScreenProps, WIDE } from "./layout.tsx";
import { approvalProblems, asRequested } from "../../../engine/harness/pure.ts";

interface Page {
  name: string;
  lines(width: number): Line[];
}

/** The summary, the page that stands beside it on a wide terminal, and the rest. */
type Pages = [Page, Page, ...Page[]];

export function Approval({ ui, width, height }: ScreenProps): ReactNode {
  const { review, selected: card } = ui;
  if (!review || !card) return null;
  const pages = isAboutArchitecture(card.facts) ? architecturePages(card) : planPages(card, review);
  const [, beside] = pages;
  const { tab } = openTab(pages, ui.tab, width);
  const side = { width: width >= WIDE && tab !== beside ? Math.floor(width * 0.4) : 0, height };
  const size = { width: width - side.width, height };
  const { title } = openTab(pages, ui.tab, size.width);
  return (
    <Box>
      <Pane {...size} title={title} lines={tab.lines(inside(size).width)} viewport={ui.viewport} />
      {side.width > 0 && <Pane {...side} title={beside.name} lines={beside.lines(inside(side).width)} />}
    </Box>
  );
}

function architecturePages(card: Card): Pages {
  const { facts } = card;
  const { architecture, discovery, contextPack } = facts.chain;
  const summary = (width: number): Line[] =>
    stack(
      [...headline(card, width), ...problemLines(architectureProblems(architecture, facts.config), width)],
      choiceLines(facts, width),
      discussionLines(facts, width),
    );
  return [
    { name: "Architecture", lines: summary },
    page("Proposal", architecture?.text ?? ""),
    ...pagesOf({ Research: contextPack, Discovery: discovery?.body }),
  ];
}

function planPages(card: Card, review: Review): Pages {
  const { facts } = card;
  const { contracts, plan, discovery, architecture } = asRequested(facts).chain;
  const design: Page = {
    name: "Architecture",
    lines: (width) => stack(markdownLines(architecture?.text ?? "", width), discussionLines(facts, width)),
  };
  return [
    { name: "Summary", lines: (width) => summaryLines(card, review, width) },
    {
      name: `Contracts (${Object.keys(contracts).length})`,
      lines(width) {
        const lines = contractLines(facts, width);
        return lines.length > 0 ? lines : [[faint("This plan has no contracts.")]];
      },
    },
    ...pagesOf({ Plan: plan?.text, Discovery: discovery?.body }),
    ...architecture ? [design] : [],
  ];
}

function summaryLines(card: Card, review: Review, width: number): Line[] {
  const { facts, difference, status } = card;
  const { closed, approval } = facts.progress;
  const request = closed ? undefined : pendingRequest(facts);
  const offered = asRequested(facts);
  return stack(
    [
      ...headline(card, width),
      ...isApproved(facts) && !request ? [[styled("good", `Approved by ${approval?.by}`)]] : [],
      ...request ? requestLines(request, width) : [],
      ...problemLines(closed ? [] : approvalProblems(offered), width),
      ...termsLines(offered, closed ? status.budget : offeredBudget(review, facts), width),
    ],
    section(
      request ? "The amendment" : "Changed since it was signed",
      difference ? diffLines(difference, width) : [],
    ),
    // An amended plan is scheduled only once it is approved.
    !request && scheduleLines(facts, width),
    coverageLines(offered, width),
  );
}

function page(name: string, text: string): Page {
  return { name, lines: (width) => markdownLines(text, width) };
}

function pagesOf(documents: Record<string, string | undefined>): Page[] {
  return Object.entries(documents).flatMap(([name, text]) => text ? page(name, text) : []);
}
