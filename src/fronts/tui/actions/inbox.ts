// Responding to a feature that waits. A question with no row in RESPONSES is known by its actions.
import { type AskKind, offers } from "../../../core/asks/ask.ts";
import type { Card } from "../../../engine/harness/board.ts";
import type { Ui } from "../ui.ts";
import { waitOf } from "../waiting.ts";
import { openChange, openReview } from "./approval.ts";
import { decide, prompt } from "./dialogs.ts";
import { resumeInterview } from "./interview.ts";

interface Response {
  /** What the feature needs, in a word for the list. */
  need: string;
  /** Completes "Press Enter to …". */
  label: string;
  run(ui: Ui, card: Card): unknown;
}

const RESPONSES: Partial<Record<AskKind, Response>> = {
  interview: { need: "interview", label: "go on", run: (ui, { id }) => resumeInterview(ui, id) },
  architecture: { need: "architecture", label: "review the architecture", run: openReview },
  amendment: { need: "amendment", label: "review the amendment", run: openReview },
  plan: { need: "approval", label: "review the plan", run: openReview },
  budget: { need: "budget", label: "review the budget", run: openReview },
};

const ANSWER: Response = {
  need: "question",
  label: "answer",
  run: (ui, { id, status }) =>
    prompt(
      ui,
      `Answer ${id}`,
      ui.main === "inbox" ? "Every later agent is given your answer." : status.question?.question ?? "",
      (text) => decide(ui, id, `Answered and requeued ${id}`, (feature) => feature.answer(text)),
    ),
};

export function responseTo(card: Card | undefined): Response | undefined {
  const park = card && waitOf(card.facts)?.park;
  if (!park) return undefined;
  // Before the approval, a budget is raised in the config.
  const own = park.kind === "budget" && !offers(park, "approve") ? undefined : RESPONSES[park.kind];
  return own ??
    (offers(park, "reject") ? { need: park.kind, label: "review the change", run: openChange } : ANSWER);
}

export function retry(ui: Ui, { id }: Card, options: { redBase?: boolean } = {}): Promise<void> {
  return decide(ui, id, `Requeued ${id}`, (feature) => feature.requeue(options));
}
