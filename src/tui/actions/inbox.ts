// Responding to a feature that waits. A new kind of park needs one more row in RESPONSES, or none.
import type { Park } from "../../core/events.ts";
import { answer, requeue } from "../../pipeline/decisions/decisions.ts";
import { pendingRequest } from "../../pipeline/decisions/signing.ts";
import { isInterview } from "../../pipeline/interview/interview.ts";
import type { Card } from "../board.ts";
import type { Ui } from "../ui.ts";
import { verdictDue, waitOf } from "../waiting.ts";
import { openReview } from "./approval.ts";
import { openChange } from "./change.ts";
import { decide, prompt } from "./dialogs.ts";
import { resumeInterview } from "./interview.ts";

interface Response {
  /** What the feature needs, in a word for the list. */
  need: string;
  /** Completes "Press Enter to …". */
  label: string;
  run(ui: Ui, card: Card): unknown;
}

const RESPONSES: (Response & { fits(park: Park, card: Card): boolean })[] = [
  { fits: isInterview, need: "interview", label: "go on", run: (ui, { id }) => resumeInterview(ui, id) },
  {
    fits: ({ reasons }) => reasons.includes("architecture_sign_off"),
    need: "architecture",
    label: "review the architecture",
    run: openReview,
  },
  {
    fits: ({ terminal }, { facts }) => terminal === "needs_approval" && pendingRequest(facts) !== undefined,
    need: "amendment",
    label: "review the amendment",
    run: openReview,
  },
  {
    fits: (_, { facts }) => verdictDue(facts) === "dependencies",
    need: "dependencies",
    label: "review the dependencies",
    run: openChange,
  },
  {
    fits: (_, { facts }) => verdictDue(facts) === "confirmation",
    need: "confirmation",
    label: "review the change",
    run: openChange,
  },
  {
    fits: ({ terminal }) => terminal === "needs_approval",
    need: "approval",
    label: "review the plan",
    run: openReview,
  },
  {
    fits: ({ reasons }, { status }) => status.approved && reasons[0]?.startsWith("burndown") === true,
    need: "budget",
    label: "review the budget",
    run: openReview,
  },
];

const ANSWER: Response = {
  need: "question",
  label: "answer",
  run: (ui, { id, status }) =>
    prompt(
      ui,
      `Answer ${id}`,
      ui.main === "inbox" ? "Every later agent is given your answer." : status.question?.question ?? "",
      (text) => decide(ui, id, `Answered and requeued ${id}`, (feature) => answer(feature, text)),
    ),
};

export function responseTo(card: Card | undefined): Response | undefined {
  const park = card && waitOf(card.facts)?.park;
  return card && park && (RESPONSES.find(({ fits }) => fits(park, card)) ?? ANSWER);
}

export function retry(ui: Ui, { id }: Card, options: { redBase?: boolean } = {}): Promise<void> {
  return decide(ui, id, `Requeued ${id}`, (feature) => requeue(feature, options));
}
