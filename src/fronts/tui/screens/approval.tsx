// A plan, an amendment or an architecture, with everything that approving it signs.
import type { ReactNode } from "react";
import { isApproved, pendingRequest } from "../../../core/facts.ts";
import { architectureProblems } from "../../../core/requirements.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { approvalProblems, asRequested } from "../../../engine/harness/pure.ts";
import { type Line, section, stack, styled } from "../../../views/text/lines.ts";
import { offeredBudget } from "../actions/approval.ts";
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
import type { ScreenProps } from "./layout.tsx";
import { type Tab, type Tabs, TabsAndSide } from "./tabs.tsx";

export function Approval(props: ScreenProps): ReactNode {
  const { review, selected: card } = props.ui;
  if (!review || !card) return null;
  const tabs = isAboutArchitecture(card.facts) ? architectureTabs(card) : planTabs(card, review);
  return <TabsAndSide {...props} {...{ card, tabs }} share={0.4} />;
}

function architectureTabs({ facts }: Card): Tabs {
  const { architecture, discovery, contextPack } = facts.chain;
  const summary: Tab["lines"] = (card, { width }) =>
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

function planTabs({ facts }: Card, review: Review): Tabs {
  const { contracts, plan, discovery, architecture } = asRequested(facts).chain;
  const design: Tab["lines"] = (_, { width }) =>
    stack(markdownLines(architecture?.text ?? "", width), discussionLines(facts, width));
  return [
    { name: "Summary", lines: (card, { width }) => summaryLines(card, review, width) },
    {
      name: `Contracts (${Object.keys(contracts).length})`,
      lines: (_, { width }) => contractLines(facts, width),
      empty: "This plan has no contracts.",
    },
    ...pagesOf({ Plan: plan?.text, Discovery: discovery?.body }),
    ...architecture ? [{ name: "Architecture", lines: design }] : [],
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

function page(name: string, text: string): Tab {
  return { name, lines: (_, { width }) => markdownLines(text, width) };
}

function pagesOf(documents: Record<string, string | undefined>): Tab[] {
  return Object.entries(documents).flatMap(([name, text]) => text ? page(name, text) : []);
}
