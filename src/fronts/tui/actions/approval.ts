// Reading a plan, an architecture or a change, and saying yes or no to it.
import { join } from "node:path";
import { type Allowance, defaultBudget, describeBudget, spendOf } from "../../../core/budget.ts";
import { currentGraph, type Facts, pendingRequest } from "../../../core/facts.ts";
import { isForceable, problemsOf } from "../../../core/requirements.ts";
import type { Words } from "../../../engine/decisions/yes_or_no.ts";
import type { Card } from "../../../engine/harness/board.ts";
import { offeredSignature, subjectOf, wordsFor } from "../../../engine/harness/pure.ts";
import { dollars, wholeNumber } from "../../shared/options.ts";
import { editFile } from "../editor.ts";
import type { Review, Ui } from "../ui.ts";
import { awaitsVerdict, isAboutArchitecture } from "../waiting.ts";
import { confirm, decide, prompt } from "./dialogs.ts";

export async function openReview(ui: Ui, { id }: Card): Promise<void> {
  const review: Review = { name: "approval", id };
  await lookAgain(ui, review);
  ui.show(ui.main, review);
}

export function openChange(ui: Ui, { id, facts }: Card): void {
  ui.show(ui.main, { name: "change", id, changeset: facts.progress.accepted });
}

/** What a yes or a no is about on this screen, if anything. */
export function wordsOnShow({ review, selected }: Ui): Words | undefined {
  if (!review || !selected || selected.facts.progress.closed) return undefined;
  const { id, facts } = selected;
  if (review.name === "change") return awaitsVerdict(facts) ? wordsFor(subjectOf(facts), id) : undefined;
  return wordsFor(
    isAboutArchitecture(facts) ? "architecture" : pendingRequest(facts) ? "amendment" : "plan",
    id,
  );
}

/** The budget that approving would set. */
export function offeredBudget({ budget, maxCostUsd }: Review, facts: Facts): Allowance {
  return {
    tokens: budget ?? defaultBudget(facts, false).budget,
    cost_usd: maxCostUsd ?? facts.progress.approval?.max_cost_usd ?? null,
  };
}

export function sayYes(ui: Ui, { subject, verb, what, ifYes, approved }: Words): void {
  const { review, selected } = ui;
  if (!review || !selected) return;
  // Held now, so that a change which comes while the dialog is open is not accepted unread.
  const { id, shown, changeset, budget, maxCostUsd } = review;
  const limit = describeBudget(offeredBudget(review, selected.facts), spendOf(selected.facts.progress));
  const setsBudget = subject === "plan" || subject === "amendment";
  const text = `${ifYes}.${setsBudget ? ` They may spend up to ${limit} in all.` : ""}`;
  confirm(ui, `${verb} ${what}?`, text, async () => {
    try {
      await decide(ui, id, approved, (it) => it.approve({ subject, shown, changeset, budget, maxCostUsd }));
    } catch (error) {
      // What is on show now is what the next try is about.
      await lookAgain(ui, review);
      throw error;
    }
  });
}

export function sayNo(ui: Ui, { id, subject, what, ifNo, rejected }: Words): void {
  const reject = (text: string) => decide(ui, id, rejected, (feature) => feature.reject(text, { subject }));
  prompt(ui, `Reject ${what}`, `What should change? ${ifNo}.`, reject);
}

export function remarkOnArchitecture(ui: Ui, { id }: Review): void {
  const text = "What have you decided? Later agents are told, and nothing is redrafted.";
  prompt(ui, "Add to the discussion", text, async (remark) => {
    await (await ui.harness.take(id)).discussArchitecture(remark);
    await ui.board.read(id);
    ui.say("Recorded your remark");
  });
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
  const latest = ui.board.card(review.id)?.facts ?? facts;
  Object.assign(review, { shown: offeredSignature(latest), changeset: latest.progress.accepted });
}
