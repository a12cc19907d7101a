// Reading a plan, and signing it or sending it back.
import { join } from "node:path";
import { type Allowance, defaultBudget, describeBudget, spendOf } from "../../../core/budget.ts";
import { currentGraph, type Facts, pendingRequest } from "../../../core/facts.ts";
import { isForceable, problemsOf } from "../../../core/requirements.ts";
import type { Card } from "../../../engine/harness/board.ts";
import type { FeatureHandle } from "../../../engine/harness/feature_handle.ts";
import { offeredSignature } from "../../../engine/harness/pure.ts";
import { dollars, wholeNumber } from "../../shared/options.ts";
import { editFile } from "../editor.ts";
import type { Review, Ui } from "../ui.ts";
import { confirm, decide, prompt } from "./dialogs.ts";

export async function openReview(ui: Ui, { id }: Card): Promise<void> {
  const review: Review = { name: "approval", id, shown: {} };
  await lookAgain(ui, review);
  ui.show(ui.main, review);
}

/** The budget that approving would set. */
export function offeredBudget({ budget, maxCostUsd }: Review, facts: Facts): Allowance {
  return {
    tokens: budget ?? defaultBudget(facts, false).budget,
    cost_usd: maxCostUsd ?? facts.progress.approval?.max_cost_usd ?? null,
  };
}

export function approvePlan(ui: Ui, review: Review, { facts }: Card): void {
  const { id, shown, budget, maxCostUsd } = review;
  const request = pendingRequest(facts);
  const text = `${
    request
      ? "The amended plan takes effect, and agents may"
      : "Agents may then write the files listed, run the checks, and"
  } spend up to ${describeBudget(offeredBudget(review, facts), spendOf(facts.progress))} in all.`;
  confirm(
    ui,
    request ? `Approve the amendment of ${id}?` : `Approve ${id}?`,
    text,
    () => sign(ui, review, `Approved ${id}`, (feature) => feature.approve({ shown, budget, maxCostUsd })),
  );
}

/** If the signature is refused, what is on show now is what the next try signs. */
export async function sign(
  ui: Ui,
  review: Review,
  done: string,
  act: (feature: FeatureHandle) => unknown,
): Promise<void> {
  try {
    await decide(ui, review.id, done, act);
  } catch (error) {
    await lookAgain(ui, review);
    throw error;
  }
}

export function rejectPlan(ui: Ui, { id, facts }: Card): void {
  const [title, text, done] = pendingRequest(facts)
    ? ["Turn down the amendment", "Why not? The approved plan stays in force.", "Turned down the amendment"]
    : ["Reject the plan", "What should the planner do differently?", "Sent the plan back to the planner"];
  prompt(
    ui,
    `${title} of ${id}`,
    text,
    (feedback) => decide(ui, id, done, (feature) => feature.reject(feedback)),
  );
}

export function changeBudget(ui: Ui, review: Review): void {
  const text = "The most that the feature may spend in all: dollars, as in $5, or tokens, as in 400,000.";
  prompt(ui, "Change the budget", text, (typed) => {
    const amount = typed.trim();
    if (amount.startsWith("$")) review.maxCostUsd = dollars(amount);
    else review.budget = wholeNumber(amount.replace(/k$/i, "e3").replace(/m$/i, "e6"));
    ui.say("The budget takes effect when you approve");
  });
}

export async function editDocument(ui: Ui, { id, feature }: Card, name: string): Promise<void> {
  await editFile(ui.terminal, join(feature.folder, name));
  await (ui.review ? lookAgain(ui, ui.review) : ui.board.read(id));
}

async function lookAgain(ui: Ui, review: Review): Promise<void> {
  const feature = await ui.harness.take(review.id);
  const facts = feature.facts();
  const runnable = problemsOf(facts).every(isForceable);
  if (runnable && !currentGraph(facts) && !facts.progress.closed) await feature.schedule();
  await ui.board.read(review.id);
  review.shown = offeredSignature(ui.board.card(review.id)?.facts ?? facts);
}
